(** Forecaster can defend against a semicontinuous move: Theorem 1 of Vovk (2007), for [N] outcomes.

    A move gives Sceptic's gain [move p w] at each forecast [p] and outcome [w]. *)

From Coq Require Import Classical Lia Lra.
From Verify Require Import Formulas Simplex Compactness KKM.

(** At each forecast, the mean gain is at most 0. *)
Definition legal (N : nat) (move : (nat -> R) -> nat -> R) : Prop :=
  forall p, simplex N p -> expected N p (move p) <= 0.

(** Where [f] is above [a], it is so at all forecasts nearby. *)
Definition lower_semicontinuous (N : nat) (f : (nat -> R) -> R) : Prop :=
  forall p a, simplex N p -> a < f p -> exists e, 0 < e /\ forall q, simplex N q -> near N e q p -> a < f q.

(** Gains whose mean is at most 0 are at most 0 at some possible outcome. *)
Lemma some_outcome_loses N p gain : simplex N p -> expected N p gain <= 0 ->
  exists w, (w < N)%nat /\ 0 < p w /\ gain w <= 0.
Proof.
  intros [signs total] fair. apply NNPP. intros none.
  enough (partial : forall k, (k <= N)%nat -> 0 < expected k p gain \/ expected k p gain = 0 /\ sum k p = 0).
  { destruct (partial N (le_n N)); lra. }
  unfold expected. induction k as [| k IH]; intros inside; simpl; [lra |].
  destruct (signs k inside) as [possible | <-]; [| destruct IH; [lia | lra ..]].
  assert (0 < gain k) by (apply Rnot_le_lt; intro; eauto). left. destruct IH; [lia | nra ..].
Qed.

(** Theorem 1: against a legal move that is lower semicontinuous, some forecast lets Sceptic gain at no outcome. *)
Theorem defensive_forecast_exists N move : (0 < N)%nat -> legal N move ->
  all N (fun w => lower_semicontinuous N (fun p => move p w)) ->
  exists p, simplex N p /\ all N (fun w => move p w <= 0).
Proof.
  intros some fair semicontinuous. destruct N as [| n]; [lia |]. apply (kkm n (fun w p => move p w <= 0)).
  - intros p forecast. apply some_outcome_loses; auto.
  - intros w inside p forecast limit. apply Rnot_lt_le. intros gains.
    destruct (semicontinuous w inside p 0 forecast gains) as (e & positive & around).
    destruct (limit e positive) as (q & other & close & ?). specialize (around q other close). lra.
Qed.
