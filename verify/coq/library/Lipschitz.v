(** Lipschitz functions of a forecast. *)

From Coq Require Import Lra.
From Verify Require Import Formulas Compactness Defence.

(** Moving [N] coordinates by at most [e] moves [f] by at most a fixed multiple of [e]. *)
Definition lipschitz (N : nat) (f : (nat -> R) -> R) : Prop :=
  exists L, 0 <= L /\ forall e p q, 0 <= e -> near N e q p -> - (L * e) <= f q - f p <= L * e.

(** Such a function is lower semicontinuous. *)
Lemma lipschitz_semicontinuous N f : lipschitz N f -> lower_semicontinuous N f.
Proof.
  intros (L & ? & bound) p a _ ?. destruct (small_enough L (f p - a)) as (e & ? & ?); [lra .. |].
  exists e. split; [trivial |]. intros q _ close. apply bound in close; lra.
Qed.

(** Constants and coordinates are Lipschitz. *)
Lemma lipschitz_constant N a : lipschitz N (fun _ => a).
Proof. exists 0. split; intros; lra. Qed.

Lemma lipschitz_coordinate N w : (w < N)%nat -> lipschitz N (fun p => p w).
Proof. intros inside. exists 1. split; [lra |]. intros e p q _ close. destruct (close w inside). lra. Qed.

(** So are multiples. *)
Lemma lipschitz_times N f a : lipschitz N f -> lipschitz N (fun p => f p * a).
Proof.
  intros (L & ? & bound). exists (L * Rabs a). split; [auto using Rmult_le_pos, Rabs_pos |].
  intros e p q ? close. apply bound in close; trivial. unfold Rabs. destruct Rcase_abs; split; nra.
Qed.

(** So are sums, differences, minima and maxima of two. *)
Lemma lipschitz_combine N op f g : op = Rplus \/ op = Rminus \/ op = Rmin \/ op = Rmax ->
  lipschitz N f -> lipschitz N g -> lipschitz N (fun p => op (f p) (g p)).
Proof.
  intros operation (K & ? & of_f) (L & ? & of_g). exists (K + L). split; [lra |].
  intros e p q small close. destruct (of_f e p q small close), (of_g e p q small close).
  destruct operation as [-> | [-> | [-> | ->]]]; unfold Rmin, Rmax; repeat destruct Rle_dec; lra.
Qed.

(** And sums of any length. *)
Lemma lipschitz_sum N k (f : nat -> (nat -> R) -> R) :
  all k (fun i => lipschitz N (f i)) -> lipschitz N (fun p => sum k (fun i => f i p)).
Proof.
  unfold all. induction k; intros each; simpl; [apply lipschitz_constant | apply (lipschitz_combine N Rplus); auto].
Qed.
