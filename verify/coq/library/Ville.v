(** Ville's inequality, for [N] outcomes a round, forecasts that depend on the past, and every horizon. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Formulas Sums Simplex.
Import ListNotations.

(** A play lists the outcomes so far, the latest first. *)
Definition play : Type := list nat.

(** The event [E] has held at some time: now, or at an earlier stage of the play. *)
Fixpoint ever (E : play -> Prop) (now : play) : Prop :=
  E now \/ match now with [] => False | _ :: past => ever E past end.

(** Then there is a stage at which it held, and whatever else held there has held at some time. *)
Lemma ever_at_stage E now : ever E now -> exists stage, E stage /\ forall F : play -> Prop, F stage -> ever F now.
Proof.
  induction now as [| w past IH]; simpl; intros [here | before]; eauto; [easy |].
  destruct (IH before) as (stage & ? & ?). eauto.
Qed.

Section Law.
  (** After [past], the next outcome is [w] with the probability [law past w]. *)
  Variables (N : nat) (law : play -> nat -> R).
  Hypothesis law_is_probability : forall past, simplex N (law past).

  (** The mean of [f] after [n] more rounds. *)
  Fixpoint mean (n : nat) (f : play -> R) (past : play) : R :=
    match n with O => f past | S n => expected N (law past) (fun w => mean n f (w :: past)) end.

  (** The probability that the first [n] outcomes satisfy [E]. *)
  Definition chance (n : nat) (E : play -> Prop) : R := mean n (fun now => ite (E now) 1 0) [].

  (** A larger event has a larger chance. *)
  Lemma chance_le n (E F : play -> Prop) : (forall now, E now -> F now) -> chance n E <= chance n F.
  Proof.
    intros larger. unfold chance. generalize (@nil nat). induction n as [| n IH]; intros past; simpl.
    - specialize (larger past). unfold ite. do 2 destruct decide; lra || tauto.
    - apply expected_le; [trivial | intros w _; apply IH].
  Qed.

  (** No round raises the mean of the capital [K]. *)
  Definition supermartingale (K : play -> R) : Prop :=
    forall past, expected N (law past) (fun w => K (w :: past)) <= K past.

  (** A supermartingale bounds the mean of whatever it bounds. *)
  Lemma mean_at_most f K : supermartingale K -> (forall now, f now <= K now) -> forall n past, mean n f past <= K past.
  Proof.
    intros fair below. induction n as [| n IH]; intros past; simpl; [apply below |].
    eapply Rle_trans; [| apply fair]. apply expected_le; [trivial | intros w _; apply IH].
  Qed.

  (** Ville's inequality: a capital that cannot be negative reaches [c] with a chance of at most its start over [c]. *)
  Theorem ville K c n : supermartingale K -> (forall now, 0 <= K now) -> 0 < c ->
    chance n (ever (fun now => c <= K now)) <= K [] / c.
  Proof.
    intros fair no_debt positive. pose proof (Rinv_0_lt_compat c positive). assert (/ c * c = 1) by (field; lra).
    pose (stopped now := ite (ever (fun now => c <= K now) now) 1 (0 + / c * K now)).
    assert (at_most : forall now, (ever (fun now => c <= K now) now -> c <= K now) -> stopped now <= 0 + / c * K now).
    { intros now first. unfold stopped, ite. destruct decide as [reached |]; [specialize (first reached); nra | lra]. }
    apply Rle_trans with (stopped []); [apply mean_at_most | eapply Rle_trans; [apply at_most; simpl; tauto | lra]].
    - intros past. unfold stopped at 2. unfold ite. destruct decide as [reached | not_yet].
      + rewrite <- (expected_constant N (law past) 1) by trivial. apply expected_le; trivial.
        intros w _. unfold stopped, ite. destruct decide as [| never]; [lra | simpl in never; tauto].
      + apply Rle_trans with (expected N (law past) (fun w => 0 + / c * K (w :: past))).
        * apply expected_le; trivial. intros w _. apply at_most. simpl. tauto.
        * rewrite expected_affine by trivial. specialize (fair past). nra.
    - intros now. unfold stopped, ite. specialize (no_debt now). destruct decide; nra.
  Qed.

  (** [P M] holds for all large [M]. *)
  Definition eventually (P : nat -> Prop) : Prop := exists least, forall M, (least <= M)%nat -> P M.

  (** Finitely many statements that hold for large [M] hold together for large [M]. *)
  Lemma eventually_all k (P : nat -> nat -> Prop) :
    (forall w, eventually (P w)) -> eventually (fun M => all k (fun w => P w M)).
  Proof.
    intros each. induction k as [| k [a earlier]]; [exists O; intros M _ w ?; lia |].
    destruct (each k) as [b last]. exists (a + b)%nat. intros M ? w ?.
    destruct (Nat.eq_dec w k) as [-> |]; [apply last | apply earlier]; lia.
  Qed.

  (** There are finitely many plays of [n] rounds. So a bound on the chances of growing events holds for their union. *)
  Lemma chance_of_union n (E : play -> Prop) (F : nat -> play -> Prop) bound :
    (forall now, E now -> eventually (fun M => F M now)) -> (forall M, chance n (F M) <= bound) -> chance n E <= bound.
  Proof.
    intros covered bounded.
    enough (means : forall past, eventually (fun M =>
      mean n (fun now => ite (E now) 1 0) past <= mean n (fun now => ite (F M now) 1 0) past)).
    { destruct (means []) as [M large]. apply Rle_trans with (2 := bounded M), large, le_n. }
    clear bounded. induction n as [| n IH]; intros past; simpl.
    - unfold ite. destruct (decide (E past)) as [happened |]; [| exists O; intros; destruct decide; lra].
      destruct (covered past happened) as [least large]. exists least. intros M ?.
      destruct decide as [| absent]; [lra | destruct absent; auto].
    - destruct (eventually_all N _ (fun w => IH (w :: past))) as [least large].
      exists least. intros M ?. apply expected_le; auto.
  Qed.
End Law.
