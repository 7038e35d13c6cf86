(** The functions that statements use besides those of Formulas.v and of Coq's own library. *)

From Verify Require Export Formulas.
Open Scope R_scope.

(** x ln x, which is 0 at 0. *)
Definition xlogx (x : R) : R := x * ln x.

(** a to the power b, for a > 0; and 0 for a = 0 < b. *)
Definition real_power (a b : R) : R := ite (a = 0 /\ 0 < b) 0 (exp (b * ln a)).

(** The Kullback-Leibler divergence between two probabilities of one event. *)
Definition kl (p q : R) : R :=
  ite (0 < p /\ p < 1 /\ 0 < q /\ q < 1) (p * ln (p / q) + (1 - p) * ln ((1 - p) / (1 - q)))
    (ite (p = 0 /\ 0 <= q) (- ln (1 - q))
      (ite (p = 1 /\ q <= 1) (- ln q) 0)).

(** Where it is finite. *)
Definition kl_is_defined (p q : R) : Prop :=
  (0 < p < 1 /\ 0 < q < 1) \/ (p = 0 /\ 0 <= q < 1) \/ (p = 1 /\ 0 < q <= 1).

(** The least of f 0, ..., f (N - 1). *)
Fixpoint minimum (N : nat) (f : nat -> R) : R :=
  match N with O | S O => f O | S last => lesser (minimum last f) (f last) end.

Definition any (N : nat) (P : nat -> Prop) : Prop := exists i, (i < N)%nat /\ P i.

(** [all] and [any] at a fixed size, where they are a conjunction and a disjunction. *)
Fixpoint all_of (N : nat) (P : nat -> Prop) : Prop :=
  match N with O => True | S last => all_of last P /\ P last end.

Fixpoint any_of (N : nat) (P : nat -> Prop) : Prop :=
  match N with O => False | S last => any_of last P \/ P last end.
