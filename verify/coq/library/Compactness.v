(** The simplex is compact. *)

From Coq Require Import Classical Lia List Lra.
From Verify Require Import Formulas FiniteSums Simplex.

(** [p] and [q] differ by at most [e] in each of [N] coordinates. *)
Definition near (N : nat) (e : R) (p q : nat -> R) : Prop := all N (fun w => - e <= p w - q w <= e).

(** What is near is also near by a looser standard. *)
Lemma near_widens N d e p q : d <= e -> near N d p q -> near N e p q.
Proof. intros wider close w inside. specialize (close w inside). simpl in close. lra. Qed.

(** Any multiple of a small enough number is small. *)
Lemma small_enough k e : 0 <= k -> 0 < e -> exists d, 0 < d /\ k * d < e.
Proof.
  intros. exists (e / (k + 1)). assert (0 < e / (k + 1)) by (apply Rdiv_lt_0_compat; lra).
  assert ((k + 1) * (e / (k + 1)) = e) by (field; lra). lra.
Qed.

(** A set that has 0 and nothing above 1 has a supremum [s]. *)
Lemma supremum (E : R -> Prop) : E 0 -> (forall t, E t -> t <= 1) ->
  exists s, (forall t, E t -> t <= s) /\ (forall e, 0 < e -> exists t, E t /\ s - e < t).
Proof.
  intros zero bounded. destruct (completeness E) as (s & upper & least); [now exists 1 | now exists 0 |].
  exists s. repeat split; auto. intros e ?. apply NNPP. intros none. enough (s <= s - e) by lra.
  apply least. intros t ?. apply Rnot_lt_le. eauto.
Qed.

Section Compactness.
  (** Sets [P i] of forecasts, for each [allowed] index. None is empty, and any two hold a third. *)
  Variables (N : nat) (I : Type) (allowed : I -> Prop) (P : I -> (nat -> R) -> Prop) (first : I).
  Hypothesis first_allowed : allowed first.
  Hypothesis directed : forall i j, allowed i -> allowed j -> exists k, allowed k /\ forall p, P k p -> P i p /\ P j p.
  Hypothesis nonempty : forall i, allowed i -> exists p, simplex N p /\ P i p.

  (** Each of the sets comes as near to [c] as one likes, in the first [n] coordinates. *)
  Definition accumulate_at (n : nat) (c : nat -> R) : Prop :=
    forall i e, allowed i -> 0 < e -> exists p, simplex N p /\ P i p /\ near n e p c.

  (** Bolzano and Weierstrass: take the upper limit of one coordinate after another. *)
  Lemma coordinates_accumulate n : (n <= N)%nat -> exists c, accumulate_at n c.
  Proof.
    induction n as [| n IH]; intros inside.
    { exists (fun _ => 0). intros i e is_allowed _. destruct (nonempty i is_allowed) as (p & ? & ?). now exists p. }
    destruct IH as [c earlier]; [lia |].
    pose (often t := forall i e, allowed i -> 0 < e -> exists p, simplex N p /\ P i p /\ near n e p c /\ t <= p n).
    destruct (supremum often) as (s & upper & approached).
    { intros i e ? ?. destruct (earlier i e) as (p & forecast & ? & ?); trivial.
      exists p. destruct (simplex_range N p forecast n inside). auto. }
    { intros t reached. destruct (reached first 1 first_allowed Rlt_0_1) as (p & forecast & _ & _ & ?).
      destruct (simplex_range N p forecast n inside). lra. }
    exists (fun w => if w =? n then s else c w). intros i e ? positive. apply NNPP. intros none.
    enough (s + e <= s) by lra. apply upper. intros j d ? small.
    destruct (approached e positive) as (t & reached & ?), (directed i j) as (k & ? & both); trivial.
    destruct (reached k (Rmin d e)) as (p & ? & []%both & close & ?); auto using Rmin_pos.
    exists p. do 2 (split; trivial). split; [eauto using near_widens, Rmin_l |].
    apply Rnot_lt_le. intros ?. apply none. exists p. do 2 (split; trivial).
    intros w ?. destruct (Nat.eqb_spec w n) as [-> |]; [lra |]. apply (near_widens n _ e _ _ (Rmin_r d e) close). lia.
  Qed.

  (** Such sets accumulate at a forecast. *)
  Theorem simplex_compact : exists c, simplex N c /\ accumulate_at N c.
  Proof.
    destruct (coordinates_accumulate N (le_n N)) as [c limit]. exists c. split; [split | exact limit].
    - intros w inside. apply le_epsilon. intros e positive.
      destruct (limit first e first_allowed positive) as (p & [signs _] & _ & close). destruct (close w inside).
      specialize (signs w inside). simpl in signs. lra.
    - enough (almost : forall e, 0 < e -> - e <= 1 - sum N c <= e).
      { apply Rle_antisym; apply le_epsilon; intros e positive; destruct (almost e positive); lra. }
      intros e positive. destruct (small_enough (INR N) e (pos_INR N) positive) as (d & small & ?).
      destruct (limit first d first_allowed small) as (p & [_ total] & _ & close). apply sum_close in close. lra.
  Qed.
End Compactness.

(** Heine and Borel: if each forecast [p] has a neighbourhood [U p], then finitely many of those cover the simplex. *)
Theorem finite_subcover N (U : (nat -> R) -> (nat -> R) -> Prop) :
  (forall p, simplex N p -> exists e, 0 < e /\ forall q, simplex N q -> near N e q p -> U p q) ->
  exists centres, Forall (simplex N) centres /\ forall q, simplex N q -> exists p, In p centres /\ U p q.
Proof.
  intros around. apply NNPP. intros none. pose (missed centres q := forall p, In p centres -> ~ U p q).
  destruct (simplex_compact N _ (Forall (simplex N)) missed nil) as (c & forecast & limit); trivial.
  - intros a b ? ?. exists (a ++ b). split; [now apply Forall_app |]. unfold missed. auto 6 using in_or_app.
  - intros centres ?. apply NNPP. intros all_met. apply none. exists centres. split; [trivial |].
    intros q ?. apply NNPP. intros unmet. apply all_met. exists q. split; [trivial |]. intros p ? ?. eauto.
  - destruct (around c forecast) as (e & ? & covered), (limit (c :: nil) e) as (q & ? & outside & ?); auto.
    apply (outside c); simpl; auto.
Qed.
