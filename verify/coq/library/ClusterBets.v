(** A bettor on clusters of rows, which adds up their gains: what its tally claims is sound.

    A round is a cluster. Its rows are fixed before it, and its outcome is that of all of them together,
    so they may depend on each other in any way. *)

From Coq Require Import Lra.
From Verify Require Import Formulas Sums Simplex Ville Evidence Tallies.

(** The cluster after [past] has the rows 0, ..., size - 1. *)
Record cluster := { size : nat; member : nat -> row }.

(** What a row's bet costs, and what it pays if the row's win is [y]. *)
Definition risk (r : row) : R :=
  ite (0 < stake r) (stake r * Rmin (said r + room r) 1) (- stake r * Rmin (1 - said r + room r) 1).
Definition payoff (r : row) (y : R) : R := ite (0 < stake r) (stake r * y) (- stake r * (1 - y)).

Definition risks (k : cluster) : R := sum (size k) (fun i => risk (member k i)).
Definition gain (k : cluster) (w : nat) : R :=
  sum (size k) (fun i => let r := member k i in payoff r (win r w) - risk r).

(** What an entry of [n] clusters adds to the log of the capital, from the sum, least and greatest of their gains.
    If those two are equal, the division gives 0. *)
Definition chord_log (n gains least most : R) : R :=
  let at_most := (gains - n * least) / (most - least) in (n - at_most) * ln (1 + least) + at_most * ln (1 + most).

(** No cluster risked all. Those with a bet are grouped, in any way, in [C] entries. A gain may be [counted] at less
    than it is, as when an outcome is blank. *)
Definition cluster_claims (clusters : play -> cluster) : claims := fun now x =>
  exists (C : nat) (entry : by_round nat) (least most : nat -> R) (counted : by_round R),
    every (fun past w => let c := entry past w in let k := clusters past in risks k < 1 /\
      ((c < C)%nat -> -1 < least c <= counted past w /\ counted past w <= most c /\ counted past w <= gain k w) /\
      ((C <= c)%nat -> gain k w = 0)) now /\
    x <= exp (sum C (fun c =>
      chord_log (tally entry c (fun _ _ => 1) now) (tally entry c counted now) (least c) (most c))).

(** The logarithm lies above its chord, and rises. *)
Lemma ln_above_chord a b x y : 0 < a <= x -> x <= b -> x <= y -> ln a + (x - a) / (b - a) * (ln b - ln a) <= ln y.
Proof.
  intros. assert (0 < / y) by (apply Rinv_0_lt_compat; lra). set (t := (x - a) / (b - a)).
  assert (0 <= t <= 1 /\ t * (b - a) = x - a) as [].
  { destruct (Req_dec b a) as [-> |]; [unfold t; replace x with a by lra; lra |].
    assert (t * (b - a) = x - a) by (unfold t; field; lra). repeat split; nra. }
  assert (ln a <= ln y + / y * (a - y) /\ ln b <= ln y + / y * (b - y)) as [] by (split; apply ln_below_tangent; lra).
  apply Rle_trans with (ln y + / y * (a + t * (b - a) - y)); nra.
Qed.

Section Bettor.
  Variables (N : nat) (law : play -> nat -> R) (clusters : play -> cluster).

  (** Each row of each cluster meets the null hypothesis, given the earlier clusters. *)
  Definition cluster_null : Prop :=
    forall past, all (size (clusters past)) (fun i => row_null N (law past) (member (clusters past) i)).

  Hypothesis law_is_probability : forall past, simplex N (law past).
  Hypothesis null : cluster_null.

  (** A cluster loses at most its risks. *)
  Lemma gain_above_risks past : all N (fun w => -1 * risks (clusters past) <= gain (clusters past) w).
  Proof.
    intros w inside. unfold risks. rewrite <- sum_scale. apply sum_le. intros i within.
    destruct (proj1 (null past i within) w inside). unfold payoff, ite. simpl. destruct decide; nra.
  Qed.

  (** Its mean gain is at most 0, since each row's is. *)
  Lemma gain_is_fair past : expected N (law past) (gain (clusters past)) <= 0.
  Proof.
    unfold gain. rewrite expected_sum, <- (Rmult_0_l (INR (size (clusters past)))), <- sum_constant.
    apply sum_le. intros i within. destruct (null past i within) as [range [up down]].
    set (r := member (clusters past) i) in *. apply (expected_range N (law past)) in range; trivial.
    apply Rle_trans with (expected N (law past) (fun w => payoff r 0 - risk r + stake r * win r w)).
    - apply expected_le; trivial. intros w _. unfold payoff, ite. simpl. destruct decide; lra.
    - rewrite expected_affine by trivial. unfold payoff, risk, ite, Rmin. destruct decide as [positive |].
      + specialize (up positive). destruct Rle_dec; nra.
      + destruct (Req_dec (stake r) 0) as [-> |]; [lra |]. assert (negative : stake r < 0) by lra.
        specialize (down negative). destruct Rle_dec; nra.
  Qed.

  (** The log of the factor of a bettor that sits out each cluster that would risk all. *)
  Let log_factor past w := ite (risks (clusters past) < 1) (ln (1 + gain (clusters past) w)) 0.

  (** That factor has a mean of at most 1. *)
  Lemma cluster_factor_is_fair past : expected N (law past) (fun w => exp (log_factor past w)) <= 1.
  Proof.
    unfold log_factor, ite. destruct decide; [| rewrite expected_constant, exp_0 by trivial; lra].
    apply Rle_trans with (expected N (law past) (fun w => 1 + 1 * gain (clusters past) w)).
    - apply expected_le; trivial. intros w ?%(gain_above_risks past). rewrite exp_ln; lra.
    - rewrite expected_affine by trivial. pose proof (gain_is_fair past). lra.
  Qed.

  (** No tally credits the bettor with more than that fair capital. *)
  Theorem cluster_claims_sound : sound N law (cluster_claims clusters).
  Proof.
    eexists. split; [apply product_is_fair, cluster_factor_is_fair |].
    intros now x (C & entry & least & most & counted & holds & claimed).
    apply Rle_trans with (1 := claimed), exp_rises. rewrite <- (entries_add_up _ entry C _ now holds).
    - apply sum_le. intros c inside. pose (slope := (ln (1 + most c) - ln (1 + least c)) / (most c - least c)).
      eapply Rle_trans; [| apply (tally_bound _ entry c now holds
        (ln (1 + least c) - slope * least c) slope counted 0 counted)]; [unfold chord_log, slope; lra |].
      intros past w (admitted & bounds & _) same. rewrite same in bounds. specialize (bounds inside).
      unfold log_factor, ite. destruct decide; [| easy].
      eapply Rle_trans; [| apply (ln_above_chord (1 + least c) (1 + most c) (1 + counted past w)); lra].
      replace (1 + most c - (1 + least c)) with (most c - least c) by ring. unfold slope. lra.
    - intros past w (_ & _ & idle) outside. unfold log_factor, ite.
      rewrite (idle outside), Rplus_0_r, ln_1. now destruct decide.
  Qed.
End Bettor.
