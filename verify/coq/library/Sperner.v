(** Sperner's lemma in every dimension, in Kuhn's form for a cube. *)

From Coq Require Import Classical FunctionalExtensionality Lia List Lra.
From Verify Require Import Formulas Cochains.
Import ListNotations.

(** The sign of a simplex whose labels are 0, ..., k - 1 in some order, and 0 for any other. *)
Fixpoint complete (label : point -> nat) (k : nat) (vertices : list point) : R :=
  match k with
  | O => match vertices with [] => 1 | _ => 0 end
  | S k => if forallb (fun x => label x <=? k) vertices then boundary (complete label k) vertices else 0
  end.

(** Where no label is above [k], the test in that definition may be left out. *)
Lemma complete_unfolds label k l :
  Forall (fun x => label x <= k)%nat l -> complete label (S k) l = boundary (complete label k) l.
Proof.
  intros low. simpl. rewrite (proj2 (forallb_forall _ l)); [reflexivity |].
  rewrite Forall_forall in low. intros x ?. apply Nat.leb_le. auto.
Qed.

(** A simplex that lacks a label is not counted. *)
Lemma complete_lacks label k : forall w, (w < k)%nat -> vanishes (fun x => label x <> w) (complete label k).
Proof.
  induction k as [| k IH]; intros w inside l lacks; [lia |].
  simpl. destruct (forallb _ l) eqn:low; [| reflexivity].
  destruct (Nat.eq_dec w k) as [-> | other]; [| apply boundary_vanishes with (2 := lacks), IH; lia].
  assert (lower : Forall (fun x => label x < k)%nat l).
  { rewrite forallb_forall in low. rewrite Forall_forall in *. intros x member.
    specialize (lacks x member). apply low, Nat.leb_le in member. lia. }
  destruct k as [| k]; [destruct lower; [reflexivity | lia] |].
  rewrite <- (boundary_boundary l (complete label k)). apply Rminus_diag_uniq. rewrite <- boundary_minus.
  apply boundary_vanishes with (2 := lower). intros s below. rewrite complete_unfolds; [ring |].
  revert below. apply Forall_impl. lia.
Qed.

(** Only the labels of a simplex matter. *)
Lemma complete_map label b k : (fun s => complete label k (map b s)) = complete (fun x => label (b x)) k.
Proof.
  induction k as [| k IH]; extensionality l; [now destruct l |].
  simpl. rewrite boundary_map, IH. replace (forallb _ (map b l)) with (forallb (fun x => label (b x) <=? k) l); trivial.
  induction l; simpl; congruence.
Qed.

(** The labels are 0, ..., n. Where coordinate [i] is 0 the label is not [i + 1], and where it is [m] it is not 0. *)
Definition proper (m n : nat) (label : point -> nat) : Prop :=
  forall x, (label x <= n)%nat /\ all n (fun i => (x i = O -> label x <> S i) /\ (x i = m -> label x <> O)).

(** Counted with signs, there is exactly one simplex with all the labels: all but the bottom face give nothing. *)
Lemma signed_count m n : forall label, proper m n label -> integral m n (complete label (S n)) = (-1) ^ n.
Proof.
  induction n as [| n IH]; intros label rules.
  { unfold integral. rewrite complete_unfolds; [simpl; ring | constructor; [apply rules | constructor]]. }
  replace (complete label (S (S n))) with (boundary (complete label (S n))).
  2: { extensionality l. symmetry. apply complete_unfolds, Forall_forall. intros x _. apply rules. }
  assert (at_end : forall j x, set n j x n = j) by (intros; unfold set; now rewrite Nat.eqb_refl).
  rewrite stokes, (complete_map label (set n 0)), IH, integral_vanishes; [simpl; ring | ..].
  - intros corner l _. apply (complete_lacks _ _ O); [lia |]. apply Forall_map, Forall_forall.
    intros x _. apply (proj2 (rules _) n); auto.
  - intros x. destruct (rules (set n 0 x)) as [low faces]. split.
    + destruct (faces n); auto. specialize (at_end O x). lia.
    + intros i ?. replace (x i) with (set n 0 x i); [apply faces; lia |].
      unfold set. destruct (Nat.eqb_spec i n); lia.
  - intros i j ? [-> | ->] l face; [apply (complete_lacks _ _ (S i)) | apply (complete_lacks _ _ O)]; try lia;
      revert face; apply Forall_impl; intros x; apply (proj2 (rules x) i); lia.
Qed.

(** Sperner's lemma: some unit cube has every label at a vertex. *)
Theorem sperner m n label : proper m n label ->
  exists corner, all (S n) (fun w => exists x, in_cell n corner x /\ label x = w).
Proof.
  intros rules. apply NNPP. intros none. apply (pow_nonzero (-1) n); [lra |].
  rewrite <- (signed_count m n label rules). apply integral_vanishes. intros corner l inside.
  apply NNPP. intros counted. apply none. exists corner. intros w is_label.
  apply NNPP. intros lacking. apply counted, (complete_lacks _ _ w is_label).
  revert inside. apply Forall_impl. eauto.
Qed.
