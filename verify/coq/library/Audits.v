(** The level of an audit by tallies: the chance of false evidence is at most alpha, whatever the search and whenever
    it stops.

    The bettors are numbered, and are fixed before the outcomes. These theorems leave out:
    - that the weights of the family in use sum to at most 1, which is the hypothesis [prior];
    - that a table's rows or clusters come in some order in which the null hypothesis holds;
    - lags, and clusters whose rows depend on their own outcomes;
    - the least over several ways, and the threshold for several forecasters;
    - the program that counts the tallies, and rounds the logarithms. *)

From Coq Require Import Classical.
From Verify Require Import Formulas Simplex Ville Evidence Tallies OddsBets ClusterBets.

Section Level.
  Variables (N : nat) (law : play -> nat -> R) (weight : nat -> R) (alpha : R).
  Hypothesis law_is_probability : forall past, simplex N (law past).
  Hypothesis weights : prior weight.
  Hypothesis positive : 0 < alpha.

  (** Rows one by one. *)
  Theorem audit_level (rows : nat -> play -> row) n : (forall b, odds_null N law (rows b)) ->
    chance N law n (ever (evidence weight (fun b => odds_claims (rows b)) alpha)) <= alpha.
  Proof. intros null. apply level; auto using odds_claims_sound. Qed.

  (** Rows in clusters. *)
  Theorem clustered_audit_level (clusters : nat -> play -> cluster) n : (forall b, cluster_null N law (clusters b)) ->
    chance N law n (ever (evidence weight (fun b => cluster_claims (clusters b)) alpha)) <= alpha.
  Proof. intros null. apply level; auto using cluster_claims_sound. Qed.

  (** Findings: however wrong the forecasts are elsewhere, the bettors whose own null hypotheses are true
      have evidence, all together, with a chance of at most alpha. *)
  Theorem findings_level (null : nat -> Prop) (family : nat -> claims) n :
    (forall b, null b -> sound N law (family b)) ->
    chance N law n (ever (evidence weight (fun b now x => null b /\ family b now x) alpha)) <= alpha.
  Proof.
    intros each. apply level; trivial. intros b. destruct (classic (null b)) as [holds |].
    - destruct (each b holds) as (K & ? & bounds). exists K. split; [trivial | intros now x []; auto].
    - apply no_claims_sound; [trivial | tauto].
  Qed.
End Level.
