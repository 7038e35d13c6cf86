(** Inner products and squared lengths, in [D] dimensions. *)

From Coq Require Import Lra.
From Verify Require Import Formulas Sums Simplex.
Open Scope R_scope.

Definition inner (D : nat) (u v : nat -> R) : R := sum D (fun c => u c * v c).
Definition squared (D : nat) (u : nat -> R) : R := sum D (fun c => u c ^ 2).

(** No squared length is negative. *)
Lemma squared_nonnegative D u : 0 <= squared D u.
Proof. apply sum_nonnegative. intros c _. apply pow2_ge_0. Qed.

(** It is a vector's inner product with itself. *)
Lemma inner_self D u : inner D u u = squared D u.
Proof. apply sum_ext. intros c _. ring. Qed.

(** The inner product is linear. *)
Lemma inner_linear D x a u b v f : (forall c, f c = a * u c + b * v c) ->
  inner D x f = a * inner D x u + b * inner D x v.
Proof. intros parts. unfold inner. induction D as [| D IH]; cbn [sum]; [| rewrite IH, parts]; ring. Qed.

(** The squared length of a combination of two vectors. *)
Lemma squared_combination D a u b v f : (forall c, f c = a * u c + b * v c) ->
  squared D f = a ^ 2 * squared D u + 2 * a * b * inner D u v + b ^ 2 * squared D v.
Proof. intros parts. unfold squared, inner. induction D as [| D IH]; cbn [sum]; [| rewrite IH, parts]; ring. Qed.

(** Two vectors of length at most A are at most 2 A apart. *)
Lemma squared_apart D u v : squared D (fun c => u c - v c) <= 2 * squared D u + 2 * squared D v.
Proof.
  pose proof (squared_nonnegative D (fun c => u c + v c)) as together.
  rewrite (squared_combination D 1 u 1 v) in together by (intro; ring).
  rewrite (squared_combination D 1 u (-1) v) by (intro; ring). lra.
Qed.

(** The inner product with a weighted sum of vectors. *)
Lemma inner_weighted D N x p (v : nat -> nat -> R) :
  inner D x (fun c => expected N p (fun i => v i c)) = expected N p (fun i => inner D x (v i)).
Proof.
  unfold inner at 2. rewrite expected_sum. apply sum_ext. intros c _.
  unfold expected. rewrite <- sum_scale. apply sum_ext. intros i _. ring.
Qed.

(** The inner product is symmetric. *)
Lemma inner_symmetric D u v : inner D u v = inner D v u.
Proof. apply sum_ext. intros c _. ring. Qed.

(** A mean of numbers that are at most [most] is at most [most]. *)
Lemma mean_at_most N p f most : simplex N p -> all N (fun i => f i <= most) -> expected N p f <= most.
Proof. intros weights each. rewrite <- (expected_constant N p most weights). now apply expected_le. Qed.

(** A mean of vectors is no longer than the longest. *)
Lemma mean_is_short D N p (v : nat -> nat -> R) most : simplex N p -> all N (fun i => squared D (v i) <= most) ->
  squared D (fun c => expected N p (fun i => v i c)) <= most.
Proof.
  intros weights short. set (mean := fun c => expected N p (fun i => v i c)).
  enough (inner D mean mean <= (squared D mean + most) / 2) by (rewrite inner_self in *; lra).
  unfold mean at 2. rewrite inner_weighted. apply mean_at_most; [exact weights |]. intros i inside.
  pose proof (squared_nonnegative D (fun c => mean c - v i c)) as apart.
  rewrite (squared_combination D 1 mean (-1) (v i)) in apart by (intro; ring).
  specialize (short i inside). cbv beta in short. lra.
Qed.
