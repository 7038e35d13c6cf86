(** The forecasts on the outcomes 0, ..., N - 1. *)

From Coq Require Import Lra.
From Verify Require Import Formulas Sums FiniteSums.

(** [p] is a probability vector. *)
Definition simplex (N : nat) (p : nat -> R) : Prop := all N (fun w => 0 <= p w) /\ sum N p = 1.

(** The mean of [f] under [p]. *)
Definition expected (N : nat) (p f : nat -> R) : R := sum N (fun w => p w * f w).

(** A probability lies in [0, 1]. *)
Lemma simplex_range N p : simplex N p -> all N (fun w => 0 <= p w <= 1).
Proof. intros [positive <-] w inside. split; [now apply positive | now apply term_at_most_sum]. Qed.

(** The mean is monotone. *)
Lemma expected_le N p f g : simplex N p -> all N (fun w => f w <= g w) -> expected N p f <= expected N p g.
Proof. intros [positive _] below. apply sum_le. intros w inside. apply Rmult_le_compat_l; auto. Qed.

(** The mean is linear. *)
Lemma expected_linear N p a f b g :
  expected N p (fun w => a * f w + b * g w) = a * expected N p f + b * expected N p g.
Proof. unfold expected. induction N as [| N IH]; simpl; [| rewrite IH]; ring. Qed.

(** The mean commutes with an affine map. *)
Lemma expected_affine N p a b f : simplex N p -> expected N p (fun w => a + b * f w) = a + b * expected N p f.
Proof.
  intros [_ total]. replace (a + b * expected N p f) with (a * sum N p + b * expected N p f) by (rewrite total; ring).
  clear total. unfold expected. induction N as [| N IH]; simpl; [| rewrite IH]; ring.
Qed.

(** A constant is its own mean. *)
Lemma expected_constant N p a : simplex N p -> expected N p (fun _ => a) = a.
Proof.
  intros [_ total]. transitivity (a * sum N p); [| rewrite total; ring].
  clear total. unfold expected. induction N as [| N IH]; simpl; [| rewrite IH]; ring.
Qed.

(** The mean of numbers in [0, 1] lies in [0, 1]. *)
Lemma expected_range N p f : simplex N p -> all N (fun w => 0 <= f w <= 1) -> 0 <= expected N p f <= 1.
Proof.
  intros forecast range. rewrite <- (expected_constant N p 0), <- (expected_constant N p 1) by trivial.
  split; apply expected_le; trivial; intros w ?; now apply range.
Qed.

(** The mean of a sum is the sum of the means. *)
Lemma expected_sum N p k (f : nat -> nat -> R) :
  expected N p (fun w => sum k (fun i => f i w)) = sum k (fun i => expected N p (f i)).
Proof.
  unfold expected. induction k as [| k IH]; simpl; [apply sum_zeros; intros w _; ring |].
  rewrite <- IH, <- sum_plus. apply sum_ext. intros w _. ring.
Qed.
