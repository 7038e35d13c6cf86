(** Facts about [sum] that the theorems on probabilities use. *)

From Coq Require Import Lia Lra.
From Verify Require Import Formulas Sums.

(** A sum of zeros is zero. *)
Lemma sum_zeros N f : all N (fun i => f i = 0) -> sum N f = 0.
Proof. intros zeros. symmetry. apply sum_zero. intros i ?. symmetry. auto. Qed.

(** A sum of differences is the difference of the sums. *)
Lemma sum_differences N f g : sum N (fun i => f i - g i) = sum N f - sum N g.
Proof. induction N; simpl; lra. Qed.

(** Consecutive differences telescope. *)
Lemma sum_telescopes N f : sum N (fun i => f (S i) - f i) = f N - f O.
Proof. induction N; simpl; lra. Qed.

(** With terms that are at least 0, a longer sum is larger. *)
Lemma sum_grows M N f : (M <= N)%nat -> all N (fun i => 0 <= f i) -> sum M f <= sum N f.
Proof.
  unfold all. induction 1 as [| N _ IH]; intros terms; simpl; [lra |].
  assert (sum M f <= sum N f) by auto. assert (0 <= f N) by auto. lra.
Qed.

(** Each of them is at most their sum. *)
Lemma term_at_most_sum N f : all N (fun i => 0 <= f i) -> all N (fun i => f i <= sum N f).
Proof.
  intros terms i inside. pose proof (sum_grows (S i) N f inside terms) as longer. simpl in longer.
  assert (0 <= sum i f) by (apply sum_nonnegative; intros j ?; apply terms; lia). lra.
Qed.

(** A sum with one term that is not 0. *)
Lemma sum_single N j f : (j < N)%nat -> sum N (fun i => if j =? i then f i else 0) = f j.
Proof.
  intros inside. rewrite <- (single_term_axiom f inside). apply sum_ext. intros i _.
  destruct (Nat.eqb_spec j i) as [-> |]; [rewrite ite_true | rewrite ite_false]; auto using not_INR.
Qed.

(** A sum is its first term and the rest. *)
Lemma sum_first N f : sum (S N) f = f O + sum N (fun i => f (S i)).
Proof. induction N; simpl in *; lra. Qed.

(** Sums of close terms are close. *)
Lemma sum_close N f g e : all N (fun i => - e <= f i - g i <= e) -> - (INR N * e) <= sum N f - sum N g <= INR N * e.
Proof.
  intros close. rewrite <- sum_differences, (Rmult_comm _ e), Ropp_mult_distr_l, <- !sum_constant.
  split; apply sum_le; intros i ?; now apply close.
Qed.
