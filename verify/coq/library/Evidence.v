(** The level of an audit that lists, after seeing the outcomes, some bettors of a family that was fixed before. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Formulas FiniteSums Simplex Ville.
Import ListNotations.

(** [claims now x] says that after the play [now], a certificate may credit a bettor with the capital [x]. *)
Definition claims : Type := play -> R -> Prop.

(** The weighted sum of the capitals that are credited to those of the bettors 0, ..., M - 1 that are [listed]. *)
Definition certified (weight : nat -> R) (family : nat -> claims) (now : play) (e_value : R) : Prop :=
  exists M (listed : nat -> Prop) credit, all M (fun b => listed b -> family b now (credit b)) /\
    e_value = sum M (fun b => ite (listed b) (weight b * credit b) 0).

(** Some certificate has an e-value of at least 1 / alpha. *)
Definition evidence (weight : nat -> R) (family : nat -> claims) (alpha : R) (now : play) : Prop :=
  exists e_value, certified weight family now e_value /\ 1 / alpha <= e_value.

(** Weights that are at least 0, and sum to at most 1. *)
Definition prior (weight : nat -> R) : Prop := (forall b, 0 <= weight b) /\ forall M, sum M weight <= 1.

Section Level.
  Variables (N : nat) (law : play -> nat -> R).
  Hypothesis law_is_probability : forall past, simplex N (law past).

  (** A capital that starts at no more than [start], is never negative, and never rises in the mean. *)
  Definition fair_capital (start : R) (K : play -> R) : Prop :=
    K [] <= start /\ (forall now, 0 <= K now) /\ supermartingale N law K.

  (** The claims never exceed one fair capital. *)
  Definition sound (bettor : claims) : Prop := exists K, fair_capital 1 K /\ forall now x, bettor now x -> x <= K now.

  (** A bettor that may not be listed is sound. *)
  Lemma no_claims_sound (bettor : claims) : (forall now x, ~ bettor now x) -> sound bettor.
  Proof.
    intros none. exists (fun _ => 0). repeat split; try (intros; lra); [| now intros now x ?%none].
    intros past. now rewrite expected_constant; [right |].
  Qed.

  (** The mixture of the first [M] capitals is fair, and is at least any part of it that a certificate lists. *)
  Lemma mixture_bounds_parts weight family M : (forall b, 0 <= weight b) -> (forall b, sound (family b)) ->
    exists K, fair_capital (sum M weight) K /\ forall now k (listed : nat -> Prop) credit, (k <= M)%nat ->
      all k (fun b => listed b -> family b now (credit b)) ->
      sum k (fun b => ite (listed b) (weight b * credit b) 0) <= K now.
  Proof.
    intros signs each. induction M as [| M (K & (start & no_debt & fair) & bounds)].
    { exists (fun _ => 0). repeat split; try (intros; simpl; lra).
      - intros past. now rewrite expected_constant; [right |].
      - intros now [| k] **; [simpl; lra | lia]. }
    destruct (each M) as (L & (start' & no_debt' & fair') & bound). specialize (signs M).
    exists (fun now => 1 * K now + weight M * L now). repeat split.
    - simpl. nra.
    - intros now. specialize (no_debt now). specialize (no_debt' now). nra.
    - intros past. rewrite expected_linear. specialize (fair past). specialize (fair' past). nra.
    - intros now k listed credit within claimed. specialize (no_debt' now). inversion within as [| ? earlier]; subst.
      + simpl. apply Rplus_le_compat; [rewrite Rmult_1_l; apply bounds; [lia | intros b ?; apply claimed; lia] |].
        unfold ite. destruct decide; [apply Rmult_le_compat_l; auto | nra].
      + specialize (bounds now k listed credit earlier claimed). nra.
  Qed.

  (** The chance that some certificate has evidence, at any time up to [n], is at most [alpha]. *)
  Theorem level weight family alpha n : prior weight -> (forall b, sound (family b)) -> 0 < alpha ->
    chance N law n (ever (evidence weight family alpha)) <= alpha.
  Proof.
    intros [signs total] each positive.
    pose (among M now := exists k (listed : nat -> Prop) credit, (k <= M)%nat /\
      all k (fun b => listed b -> family b now (credit b)) /\
      1 / alpha <= sum k (fun b => ite (listed b) (weight b * credit b) 0)).
    apply chance_of_union with (fun M => ever (among M)); trivial.
    - intros now (stage & (e & (k & listed & credit & ? & ->) & ?) & at_stage)%ever_at_stage.
      exists k. intros M ?. apply at_stage. now exists k, listed, credit.
    - intros M. destruct (mixture_bounds_parts weight family M signs each) as (K & (start & no_debt & fair) & bounds).
      apply Rle_trans with (chance N law n (ever (fun now => 1 / alpha <= K now))).
      + apply chance_le; trivial. intros now (stage & (k & listed & credit & ? & ? & ?) & at_stage)%ever_at_stage.
        apply at_stage. eauto using Rle_trans.
      + eapply Rle_trans; [apply ville; trivial; apply Rdiv_lt_0_compat; lra |].
        specialize (total M). replace (K [] / (1 / alpha)) with (K [] * alpha) by (field; lra). nra.
  Qed.
End Level.
