(** Sums and maxima of any length, and what the rules of proof assume of them. *)

From Coq Require Import Classical Lia Lra.
From Verify Require Import Formulas.
Open Scope R_scope.

(** A choice whose condition holds, and one whose condition fails. *)
Lemma ite_true (P : Prop) a b : P -> ite P a b = a.
Proof. unfold ite. destruct (decide P); tauto. Qed.

Lemma ite_false (P : Prop) a b : ~ P -> ite P a b = b.
Proof. unfold ite. destruct (decide P); tauto. Qed.

(** * Only the terms in range matter *)

Lemma sum_ext N f g : (forall i, (i < N)%nat -> f i = g i) -> sum N f = sum N g.
Proof.
  induction N as [|N IH]; intro same; simpl; [reflexivity|].
  rewrite IH, same; auto.
Qed.

Lemma maximum_step N f : maximum (S (S N)) f = greater (maximum (S N) f) (f (S N)).
Proof. reflexivity. Qed.

Lemma maximum_ext N f g : (1 <= N)%nat -> (forall i, (i < N)%nat -> f i = g i) -> maximum N f = maximum N g.
Proof.
  destruct N as [|N]; [lia|]. intros _.
  induction N as [|N IH]; intro same; [apply same; lia|].
  rewrite !maximum_step, IH, (same (S N)); auto.
Qed.

Lemma all_ext N (P Q : nat -> Prop) : (forall i, (i < N)%nat -> P i <-> Q i) -> all N P <-> all N Q.
Proof. intro same. split; intros every i inside; apply (same i inside), every, inside. Qed.

(** * Sums are linear, and keep order *)

Lemma sum_constant N c : sum N (fun _ => c) = c * INR N.
Proof. induction N as [|N IH]; [simpl; ring|]. rewrite S_INR. simpl. rewrite IH. ring. Qed.

Lemma sum_plus N f g : sum N (fun i => f i + g i) = sum N f + sum N g.
Proof. induction N as [|N IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma sum_scale N c f : sum N (fun i => c * f i) = c * sum N f.
Proof. induction N as [|N IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma sum_le N f g : (forall i, (i < N)%nat -> f i <= g i) -> sum N f <= sum N g.
Proof. induction N as [|N IH]; intro below; simpl; [lra|]. apply Rplus_le_compat; auto. Qed.

Lemma sum_nonnegative N f : all N (fun i => 0 <= f i) -> 0 <= sum N f.
Proof. intro every. apply sum_le in every. rewrite sum_constant in every. lra. Qed.

Lemma sum_positive N f : (1 <= N)%nat -> all N (fun i => 0 < f i) -> 0 < sum N f.
Proof.
  destruct N as [|N]; [lia|]. intros _ every. simpl.
  apply Rplus_le_lt_0_compat; [|apply every; lia].
  apply sum_nonnegative. intros i inside. left. apply every. lia.
Qed.

Lemma sum_zero N f : all N (fun i => 0 = f i) -> 0 = sum N f.
Proof. intro every. rewrite <- (sum_ext N (fun _ => 0) f every), sum_constant. ring. Qed.

(** The rule [add_up] builds its sum one multiple at a time. *)
Lemma sum_add_multiple {N f total} c g : sum N f = total -> sum N (fun i => f i + c * g i) = total + c * sum N g.
Proof. intros <-. rewrite sum_plus, sum_scale. reflexivity. Qed.

(** The rule [add_up], for each relation: the sum is a fact, or its term fails at some index. *)
Lemma add_up_nonnegative {N f total} :
  (1 <= N)%nat -> sum N f = total -> ~ 0 <= total -> (forall i, (i < N)%nat -> ~ ~ 0 <= f i) -> False.
Proof. intros _ <- denial terms. apply denial, sum_nonnegative. intros i inside. apply NNPP, terms, inside. Qed.

Lemma add_up_positive {N f total} :
  (1 <= N)%nat -> sum N f = total -> ~ 0 < total -> (forall i, (i < N)%nat -> ~ ~ 0 < f i) -> False.
Proof.
  intros positive <- denial terms. apply denial, (sum_positive _ _ positive).
  intros i inside. apply NNPP, terms, inside.
Qed.

Lemma add_up_zero {N f total} :
  (1 <= N)%nat -> sum N f = total -> 0 <> total -> (forall i, (i < N)%nat -> ~ 0 <> f i) -> False.
Proof. intros _ <- denial terms. apply denial, sum_zero. intros i inside. apply NNPP, terms, inside. Qed.

(** * Indices *)

(** The two ends are in range. *)
Lemma first_inside {N} : (1 <= N)%nat -> (0 < N)%nat.
Proof. lia. Qed.

Lemma last_inside {N} : (1 <= N)%nat -> (pred N < N)%nat.
Proof. lia. Qed.

(** A size or an index that nothing else mentions may be given any value in range. *)
Lemma some_size : exists N, (1 <= N)%nat.
Proof. exists 1%nat. lia. Qed.

Lemma some_index {N} : (1 <= N)%nat -> exists i, (i < N)%nat.
Proof. exists 0%nat. lia. Qed.

(** The rule [exception]: what does not hold at every index fails at one. *)
Lemma exception {N P} : ~ all N P -> exists i, (i < N)%nat /\ ~ P i.
Proof.
  intro denial. apply not_all_ex_not in denial as [i fails].
  exists i. apply imply_to_and, fails.
Qed.

(** * The facts of the rule [sum_axiom] *)

Lemma floor_between z a : IZR z <= a < IZR z + 1 -> floor a = IZR z.
Proof.
  intros [low high]. unfold floor, Int_part. f_equal.
  rewrite <- (tech_up a (z + 1)); [lia | |]; rewrite plus_IZR; lra.
Qed.

(** [size]: a size is at least 1. *)
Lemma size_axiom {N} : (1 <= N)%nat -> 1 <= INR N.
Proof. apply (le_INR 1). Qed.

(** [whole_size]: a size is a whole number. *)
Lemma whole_size_axiom N : floor (INR N) = INR N.
Proof. rewrite INR_IZR_INZ. apply floor_between. lra. Qed.

(** [index]: an index is one of 0, ..., N - 1. *)
Lemma index_axiom {i N} : (i < N)%nat -> 0 <= INR i /\ INR i + 1 <= INR N.
Proof. intro inside. split; [apply pos_INR|]. rewrite <- S_INR. apply le_INR, inside. Qed.

(** [single_term]: a sum whose other terms are put to 0 is its term at this index. *)
Lemma single_term_axiom {j N} f : (j < N)%nat -> sum N (fun i => ite (INR i = INR j) (f i) 0) = f j.
Proof.
  assert (other : forall i, i <> j -> ite (INR i = INR j) (f i) 0 = 0).
  { intros i differs. apply ite_false, not_INR, differs. }
  induction N as [|N IH]; intro inside; [lia|]. simpl.
  destruct (Nat.eq_dec N j) as [-> | differs].
  - rewrite ite_true, <- sum_zero; [ring | | reflexivity].
    intros i before. symmetry. apply other. lia.
  - rewrite IH, other by lia. ring.
Qed.

(** [swap]: a double sum may be taken in either order. *)
Lemma swap_axiom N M (f : nat -> nat -> R) :
  sum N (fun i => sum M (fun j => f i j)) = sum M (fun j => sum N (fun i => f i j)).
Proof.
  induction N as [|N IH]; simpl.
  - rewrite sum_constant. ring.
  - rewrite IH, sum_plus. reflexivity.
Qed.

(** No term is above the maximum. *)
Lemma maximum_above N f i : (i < N)%nat -> f i <= maximum N f.
Proof.
  destruct N as [|N]; [lia|]. induction N as [|N IH]; intro inside.
  - replace i with 0%nat by lia. apply Rle_refl.
  - rewrite maximum_step. unfold greater, ite.
    destruct (Nat.eq_dec i (S N)) as [-> | earlier]; [|specialize (IH ltac:(lia))]; destruct (decide _); lra.
Qed.

(** The maximum is one of the terms. *)
Lemma maximum_attained N f : (1 <= N)%nat -> exists i, (i < N)%nat /\ maximum N f = f i.
Proof.
  destruct N as [|N]; [lia|]. intros _. induction N as [|N (i & inside & IH)].
  - exists 0%nat. auto.
  - rewrite maximum_step. unfold greater, ite. destruct (decide _); [exists i | exists (S N)]; auto.
Qed.

(** [maximum]: no term is above the maximum, and not all are below it. *)
Lemma maximum_axiom {N} f :
  (1 <= N)%nat -> all N (fun i => f i <= maximum N f) /\ ~ all N (fun i => f i < maximum N f).
Proof.
  intro positive. split; [exact (maximum_above N f)|].
  intro below. destruct (maximum_attained N f positive) as (i & inside & attained).
  specialize (below i inside). simpl in below. lra.
Qed.
