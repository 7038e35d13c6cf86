(** Plays of any length, and induction over their rounds. *)

From Verify Require Import Formulas.
From Coq Require Export Lra Lia FunctionalExtensionality.
Open Scope R_scope.

Section Plays.
  Context {State Choice : Type}.
  Variables (opening : State) (can_play : State -> Choice -> Prop) (next : State -> Choice -> State).

  (** [reaches T s]: some play of T rounds leads from the opening state to s. *)
  Inductive reaches : nat -> State -> Prop :=
  | at_opening : reaches 0 opening
  | after_round T s c : reaches T s -> can_play s c -> reaches (S T) (next s c).

  (** What holds at the opening, and is kept by each round of a play, holds at every horizon. *)
  Theorem every_horizon (P : State -> Prop) :
    P opening ->
    (forall T s c, reaches T s -> P s -> can_play s c -> P (next s c)) ->
    forall T s, reaches T s -> P s.
  Proof. intros opens keeps T s play. induction play; eauto. Qed.

  (** A counter that opens at 1 and grows by 1 each round is T + 1 after T rounds. *)
  Lemma counts_rounds (n : State -> R) :
    n opening = 1 -> (forall s c, n (next s c) = n s + 1) -> forall T s, reaches T s -> n s = INR T + 1.
  Proof.
    intros opens grows T s play. induction play as [| T s c _ before _].
    - simpl. lra.
    - rewrite grows, S_INR. lra.
  Qed.
End Plays.

(** A play under stricter rules, such as a defended one, is a play. *)
Lemma stricter_play {State Choice} opening (strict loose : State -> Choice -> Prop) next :
  (forall s c, strict s c -> loose s c) ->
  forall T s, reaches opening strict next T s -> reaches opening loose next T s.
Proof. intros implies T s play. induction play; constructor; auto. Qed.

(** The number of a round is whole, and at least 1. *)
Lemma round_number (n : R) (T : nat) : n = INR T + 1 -> 1 <= n /\ floor n = n.
Proof.
  intros ->. split.
  - pose proof (pos_INR T). lra.
  - unfold floor. now rewrite <- S_INR, Int_part_INR, <- INR_IZR_INZ.
Qed.

(** A Sceptic's y when outcome w happens: 1 at w, and 0 elsewhere. *)
Definition indicator (w v : nat) : R := if Nat.eqb v w then 1 else 0.

Lemma indicator_is w : indicator w = fun v => ite (INR v = INR w) 1 0.
Proof.
  apply functional_extensionality. intros v. unfold indicator, ite.
  destruct (Nat.eqb_spec v w) as [-> |], (decide _) as [same |]; try easy. now apply INR_eq in same.
Qed.

(** Rounding toward zero keeps a bound that is not negative. *)
Lemma cut_at_most a b : 0 <= b -> a <= b -> cut a <= b.
Proof.
  intros positive below. unfold cut, ite, floor. set (unit := powerRZ 2 _).
  assert (0 < unit) by (apply powerRZ_lt; lra).
  assert (Rabs a / unit * unit = Rabs a) by (field; lra). pose proof (Rabs_pos a).
  destruct (base_Int_part (Rabs a / unit)) as [under over], (decide (a < 0)).
  - assert (-1 < Int_part (Rabs a / unit))%Z by (apply lt_IZR; nra).
    assert (0 <= IZR (Int_part (Rabs a / unit))) by (apply IZR_le; lia). nra.
  - rewrite Rabs_right in * by lra. nra.
Qed.

(** Stakes that are bought at their price gain nothing in the mean. *)
Lemma priced_stakes N (p stake : nat -> R) :
  sum N p = 1 -> sum N (fun w => p w * (stake w - sum N (fun v => stake v * p v))) = 0.
Proof.
  assert (expanded : forall c, sum N (fun w => p w * (stake w - c)) = sum N (fun v => stake v * p v) - c * sum N p).
  { intros c. induction N; simpl; lra. }
  intros total. rewrite expanded, total. ring.
Qed.
