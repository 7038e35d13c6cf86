(** Against a legal move, Forecaster has an answer that the referee accepts.

    The answers are real vectors. The referees of the program take fractions, and these theorems do not supply one. *)

From Coq Require Import Lia Lra.
From Verify Require Import Functions Sums Simplex Compactness Defence RandomizedDefence Bookkeeping.
From Verify Require ContinuousGame RandomizedGame.
Open Scope R_scope.

(** In the continuous game this holds in every position, if the move is lower semicontinuous. *)
Theorem accepted_forecast_exists M epsilon weight unit s move : (0 < M)%nat -> legal M move ->
  all M (fun w => lower_semicontinuous M (fun p => move p w)) ->
  exists p, ContinuousGame.accepts M epsilon weight unit s p (move p).
Proof.
  intros some fair semicontinuous. destruct (defensive_forecast_exists M move some fair semicontinuous) as (p & ? & ?).
  exists p. now apply ContinuousGame.harmless_is_accepted.
Qed.

Import RandomizedGame.

(** If a mixture's mean gains are at most a unit, its charge is at most three: there are two roundings. *)
Lemma small_charge M weight b : (0 < M)%nat -> simplex (size b) (chance b) ->
  all M (fun w => weight * expected (size b) (chance b) (fun i => gain b i w) <= unit b) ->
  charged M weight b <= 3 * unit b.
Proof.
  intros some mixture small. pose proof (unit_positive b) as positive. rewrite charge_rounds_up.
  destruct (maximum_attained M (mean_paid weight b) some) as (w & inside & ->).
  pose proof (round_up_range (unit b) (Rmax 0 (mean_paid weight b w)) positive).
  enough (Rmax 0 (mean_paid weight b w) <= 2 * unit b) by lra. apply Rmax_lub; [lra |].
  apply Rle_trans with (expected (size b) (chance b) (fun i => unit b + weight * gain b i w)).
  - apply expected_le; [exact mixture |]. intros i _. rewrite gain_rounds_up.
    pose proof (round_up_range (unit b) (weight * gain b i w) positive). lra.
  - rewrite expected_affine by exact mixture. specialize (small w inside). cbv beta in small. lra.
Qed.

(** Forecasts that are near in each coordinate are near in Euclid's distance. *)
Lemma near_in_length M diameter p q : (0 < M)%nat -> near M (diameter / INR M) p q ->
  sum M (fun w => (p w - q w) ^ 2) <= diameter ^ 2.
Proof.
  intros some%(le_INR 1) close. change (1 <= INR M) in some. set (e := diameter / INR M) in *.
  apply Rle_trans with (sum M (fun _ => e ^ 2)).
  - apply sum_le. intros w inside. specialize (close w inside). cbv beta in close. nra.
  - rewrite sum_constant. replace diameter with (e * INR M) by (unfold e; field; lra).
    rewrite Rpow_mult_distr. apply Rmult_le_compat_l; nra.
Qed.

(** In the randomized game it holds for any legal move and any diameter, if the allowance has three units left. *)
Theorem accepted_mixture_exists M weight u s move allowance diameter :
  (0 < M)%nat -> 0 < weight -> 0 < u -> 0 < diameter -> legal M move -> spent s + 3 * u <= allowance ->
  exists b, accepts M weight s b allowance diameter /\ unit b = u /\ (size b <= M)%nat /\
    all (size b) (fun i => simplex M (forecasts b i) /\ gain b i = move (forecasts b i)).
Proof.
  intros some weight_sign positive ? fair room.
  destruct (defensive_mixture_exists M move (u / weight) (diameter / INR M) some fair)
    as (r & chances & p & few & mixture & close & small); [auto using Rdiv_lt_0_compat, lt_0_INR .. |].
  pose (b := Build_bet r chances p (fun i => move (p i)) u positive 0). exists b. split; [split; [| split] |].
  - apply simplex_test, mixture.
  - intros i i_inside j j_inside _. apply (near_in_length M diameter _ _ some). now apply close.
  - right. fold (charged M weight b). enough (charged M weight b <= 3 * u) by lra.
    apply (small_charge M weight b some mixture). intros w inside. specialize (small w inside). simpl in *.
    assert (u / weight * weight = u) by (field; lra). nra.
  - do 2 (split; [trivial |]). intros i inside. split; [now apply close | reflexivity].
Qed.
