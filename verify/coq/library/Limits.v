(** Each operation of a move keeps limits, where it is defined. *)

From Verify Require Import Formulas.
From Coq Require Import Lra Lia.
Open Scope R_scope.

Lemma constant_limit a : Un_cv (fun _ => a) a.
Proof. intros e positive. exists O. intros. now rewrite R_dist_eq. Qed.

Lemma same_limit f g a b : (forall k, f k = g k) -> a = b -> Un_cv f a -> Un_cv g b.
Proof. intros same <-. now apply Un_cv_ext. Qed.

Section Operations.
  Context {f g : nat -> R} {a b : R}.

  Lemma add_limit : Un_cv f a -> Un_cv g b -> Un_cv (fun k => f k + g k) (a + b).
  Proof. apply CV_plus. Qed.

  Lemma mul_limit : Un_cv f a -> Un_cv g b -> Un_cv (fun k => f k * g k) (a * b).
  Proof. apply CV_mult. Qed.

  Lemma div_limit : Un_cv f a -> Un_cv g b -> b <> 0 -> Un_cv (fun k => f k / g k) (a / b).
  Proof.
    intros top bottom defined. apply CV_mult; [exact top |]. apply (continuity_seq (/ id)%F); [| exact bottom].
    apply continuity_pt_inv; [apply derivable_continuous_pt, derivable_pt_id | exact defined].
  Qed.

  Lemma exp_limit : Un_cv f a -> Un_cv (fun k => exp (f k)) (exp a).
  Proof. apply continuity_seq, derivable_continuous_pt, derivable_pt_exp. Qed.

  Lemma log_limit : Un_cv f a -> 0 < a -> Un_cv (fun k => ln (f k)) (ln a).
  Proof.
    intros limit defined. revert limit. apply continuity_seq, derivable_continuous_pt.
    exists (/ a). now apply derivable_pt_lim_ln.
  Qed.

  Lemma sqrt_limit : Un_cv f a -> 0 <= a -> Un_cv (fun k => sqrt (f k)) (sqrt a).
  Proof. intros limit defined. revert limit. now apply continuity_seq, continuity_pt_sqrt. Qed.

  (** A branch on a test that stays the same. *)
  Lemma ite_limit (P : Prop) :
    (P -> Un_cv f a) -> (~ P -> Un_cv g b) -> Un_cv (fun k => ite P (f k) (g k)) (ite P a b).
  Proof. unfold ite. destruct (decide P); auto. Qed.

  Local Ltac by_cases first second :=
    intros e positive; destruct (first e positive) as [K near], (second e positive) as [L near']; exists (K + L)%nat;
    intros k late; specialize (near k ltac:(lia)); specialize (near' k ltac:(lia)); revert near near';
    unfold R_dist, Rabs, greater, lesser, ite; repeat destruct (decide _); repeat destruct (Rcase_abs _); lra.

  Lemma greater_limit : Un_cv f a -> Un_cv g b -> Un_cv (fun k => greater (f k) (g k)) (greater a b).
  Proof. intros first second. by_cases first second. Qed.

  Lemma lesser_limit : Un_cv f a -> Un_cv g b -> Un_cv (fun k => lesser (f k) (g k)) (lesser a b).
  Proof. intros first second. by_cases first second. Qed.

  Lemma absolute_limit : Un_cv f a -> Un_cv (fun k => absolute (f k)) (absolute a).
  Proof. intros limit. unfold absolute. by_cases limit limit. Qed.
End Operations.

Lemma sum_limit N (f : nat -> nat -> R) a : all N (fun i => Un_cv (fun k => f k i) (a i)) ->
  Un_cv (fun k => sum N (f k)) (sum N a).
Proof. unfold all. induction N; intros limits; simpl; [apply constant_limit | apply add_limit; auto]. Qed.

Lemma max_limit N (f : nat -> nat -> R) a : (1 <= N)%nat -> all N (fun i => Un_cv (fun k => f k i) (a i)) ->
  Un_cv (fun k => maximum N (f k)) (maximum N a).
Proof.
  unfold all. induction 1 as [| N positive before]; intros limits; [apply limits; lia |].
  destruct N; [lia |]. apply (greater_limit (f := fun k => maximum (S N) (f k))); auto.
Qed.
