(** Tallies: sums over the rounds of a play, grouped in entries. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Formulas Sums FiniteSums Simplex Ville Evidence.
Import ListNotations.

(** Something that each round has: it may depend on the past, and on the round's own outcome. *)
Definition by_round (A : Type) : Type := play -> nat -> A.

(** The sum of [f] over the rounds of a play. *)
Fixpoint total (f : by_round R) (now : play) : R :=
  match now with [] => 0 | w :: past => total f past + f past w end.

(** [P] holds in each of them. *)
Fixpoint every (P : by_round Prop) (now : play) : Prop :=
  match now with [] => True | w :: past => every P past /\ P past w end.

(** The sum of [f] over the rounds whose [entry] is [c]. *)
Definition tally (entry : by_round nat) (c : nat) (f : by_round R) : play -> R :=
  total (fun past w => if entry past w =? c then f past w else 0).

(** A row as one bettor sees it: the forecast, its room for rounding, the stake, and the win at each outcome. *)
Record row := { said : R; room : R; stake : R; win : nat -> R }.

(** The true probability is not beyond the one that was [said], by more than [room],
    on the side that the [stake] bets on. It holds for every stake if the forecast is true. *)
Definition not_beyond (stake said room truth : R) : Prop :=
  (0 < stake -> truth <= said + room) /\ (stake < 0 -> said - room <= truth).

(** The null hypothesis of a row whose outcome has the law [p]. A win may be partial. *)
Definition row_null (N : nat) (p : nat -> R) (r : row) : Prop :=
  all N (fun w => 0 <= win r w <= 1) /\ not_beyond (stake r) (said r) (room r) (expected N p (win r)).

(** The entries 0, ..., C - 1 add up to the total, if the other rounds add nothing. *)
Lemma entries_add_up (P : by_round Prop) entry C f now : every P now ->
  (forall past w, P past w -> (C <= entry past w)%nat -> f past w = 0) ->
  sum C (fun c => tally entry c f now) = total f now.
Proof.
  intros holds idle. unfold tally. induction now as [| w past IH]; simpl; [now apply sum_zeros |].
  destruct holds. rewrite sum_plus, IH by trivial. f_equal. destruct (le_lt_dec C (entry past w)).
  - rewrite idle by trivial. apply sum_zeros. intros c _. now destruct Nat.eqb.
  - now apply (sum_single C _ (fun _ => f past w)).
Qed.

(** A linear bound that holds in each round of an entry holds of its tallies. *)
Lemma tally_bound (P : by_round Prop) entry c now : every P now -> forall a b u d v f,
  (forall past w, P past w -> entry past w = c -> a + b * u past w + d * v past w <= f past w) ->
  a * tally entry c (fun _ _ => 1) now + b * tally entry c u now + d * tally entry c v now <= tally entry c f now.
Proof.
  intros holds a b u d v f each. unfold tally. induction now as [| w past IH]; simpl; [lra |].
  destruct holds as [earlier%IH here]. destruct (Nat.eqb_spec (entry past w) c) as [member |]; [| lra].
  specialize (each past w here member). lra.
Qed.

(** A product of factors, each with a mean of at most 1, is a fair capital. *)
Lemma product_is_fair N law log_factor :
  (forall past, expected N (law past) (fun w => exp (log_factor past w)) <= 1) ->
  fair_capital N law 1 (fun now => exp (total log_factor now)).
Proof.
  intros fair. repeat split; [right; apply exp_0 | left; apply exp_pos |].
  intros past. simpl. specialize (fair past). pose proof (exp_pos (total log_factor past)).
  apply Rle_trans with (exp (total log_factor past) * expected N (law past) (fun w => exp (log_factor past w)));
    [| nra].
  right. unfold expected. rewrite <- sum_scale. apply sum_ext. intros w _. rewrite exp_plus. ring.
Qed.

(** The exponential rises. *)
Lemma exp_rises a b : a <= b -> exp a <= exp b.
Proof. intros [less | ->]; [left; now apply exp_increasing | now right]. Qed.

(** The logarithm lies below its tangent at [a]. *)
Lemma ln_below_tangent a x : 0 < a -> 0 < x -> ln x <= ln a + / a * (x - a).
Proof.
  intros. pose proof (exp_ineq1_le (ln x + - ln a)) as tangent.
  rewrite exp_plus, exp_Ropp, !exp_ln in tangent by trivial.
  assert (/ a * a = 1) by (field; lra). lra.
Qed.
