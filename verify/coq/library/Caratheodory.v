(** Caratheodory's reduction: a mixture of vectors with [N] coordinates is matched or bettered by one of [N] of them. *)

From Coq Require Import Classical Lia Lra.
From Verify Require Import Formulas Sums FiniteSums Simplex.

(** As [i] runs over 0, ..., r - 1, this runs over 0, ..., r without [j]. *)
Definition without (j r i : nat) : nat := if i =? j then r else i.

(** A sum is one of its terms and the rest. *)
Lemma sum_without j r f : (j <= r)%nat -> sum (S r) f = f j + sum r (fun i => f (without j r i)).
Proof.
  intros inside. unfold without. simpl. destruct (Nat.eq_dec j r) as [-> |].
  - rewrite Rplus_comm. f_equal. apply sum_ext. intros i _. now destruct (Nat.eqb_spec i r) as [-> |].
  - enough (sum r f + (f r - f j) = sum r (fun i => f (if i =? j then r else i))) by lra.
    rewrite <- (sum_single r j (fun i => f r - f i)), <- sum_plus by lia.
    apply sum_ext. intros i _. rewrite Nat.eqb_sym. destruct Nat.eqb; ring.
Qed.

(** Gauss's elimination: [r] homogeneous equations in [r + 1] unknowns have a solution that is not 0. *)
Lemma dependence r : forall a : nat -> nat -> R,
  exists z, ~ all (S r) (fun i => z i = 0) /\ all r (fun e => expected (S r) z (a e) = 0).
Proof.
  induction r as [| r IH]; intros a.
  { exists (fun _ => 1). split; [intros zero; apply R1_neq_R0, (zero O) | intros e ?]; lia. }
  pose (extended (z : nat -> R) t i := if i =? S r then t else z i).
  assert (last : forall z t, extended z t (S r) = t) by (intros; unfold extended; now rewrite Nat.eqb_refl).
  assert (rest : forall z t, all (S r) (fun i => extended z t i = z i)).
  { intros z t i ?. unfold extended. destruct (Nat.eqb_spec i (S r)); [lia | trivial]. }
  assert (splits : forall z t f, expected (S (S r)) (extended z t) f = expected (S r) z f + t * f (S r)).
  { intros. rewrite <- (last z t) at 2. apply Rplus_eq_compat_r, (sum_ext (S r)). intros i ?. now rewrite rest. }
  destruct (classic (all (S r) (fun e => a e (S r) = 0))) as [absent | (j & ? & pivot)%exception].
  - exists (extended (fun _ => 0) 1). split; [intros zero; specialize (zero (S r) (le_n _)); simpl in zero |].
    + rewrite last in zero. lra.
    + intros e ?. rewrite splits, absent by trivial. unfold expected. rewrite sum_zeros; [| intros i _]; ring.
  - pose (reduced e i := 1 * a e i + - (a e (S r) / a j (S r)) * a j i).
    destruct (IH (fun e => reduced (without j r e))) as (z & not_zero & solved).
    exists (extended z (- expected (S r) z (a j) / a j (S r))). split.
    + intros zero. apply not_zero. intros i inside. erewrite <- (rest z _ i inside). apply zero. lia.
    + intros e ?. rewrite splits. destruct (Nat.eq_dec e j) as [-> |]; [now field |].
      enough (vanishing : expected (S r) z (reduced e) = 0) by (unfold reduced in *; rewrite expected_linear in *; lra).
      destruct (Nat.eq_dec e r) as [-> |]; [specialize (solved j) | specialize (solved e)]; unfold without in solved.
      * rewrite Nat.eqb_refl in solved. apply solved. lia.
      * destruct (Nat.eqb_spec e j); [easy | apply solved; lia].
Qed.

(** Weights that move along [z] stay at least 0 until one of them reaches 0, unless none falls. *)
Lemma first_to_vanish r u z : all r (fun i => 0 <= u i) -> all r (fun i => 0 <= z i) \/
  exists t j, 0 <= t /\ (j < r)%nat /\ u j + t * z j = 0 /\ all r (fun i => 0 <= u i + t * z i).
Proof.
  induction r as [| r IH]; intros signs; [left; intros i ?; lia |].
  assert (extend : forall P, all r P -> P r -> all (S r) P).
  { intros P earlier ? i ?. destruct (Nat.eq_dec i r) as [-> |]; [trivial | apply earlier; lia]. }
  assert (earlier : all r (fun i => 0 <= u i)) by (intros i ?; apply signs; lia).
  assert (0 <= u r) by (apply signs; lia).
  assert (root : z r < 0 -> exists s, 0 <= s /\ u r + s * z r = 0).
  { intros ?. exists (- u r / z r). assert (u r + - u r / z r * z r = 0) by (field; lra). split; nra. }
  destruct (IH earlier) as [rising | (t & j & ? & ? & ? & kept)].
  - destruct (Rle_dec 0 (z r)); [auto |]. destruct root as (s & ? & ?); [lra |].
    right. exists s, r. repeat split; auto. apply extend; [| lra].
    intros i inside. specialize (rising i inside). specialize (earlier i inside). simpl in *. nra.
  - right. destruct (Rle_dec 0 (u r + t * z r)); [exists t, j; auto 6 |]. destruct root as (s & ? & ?); [nra |].
    exists s, r. repeat split; auto. apply extend; [| lra]. assert (z r < 0) by nra. assert (s <= t) by nra.
    intros i inside. specialize (kept i inside). specialize (earlier i inside). simpl in *.
    destruct (Rle_dec 0 (z i)); nra.
Qed.

Section Reduction.
  (** Each [x] has the vector [gain x], with [n + 1] coordinates. *)
  Variables (X : Type) (n : nat) (gain : X -> nat -> R).

  Let mean_gain r u (x : nat -> X) w := expected r u (fun s => gain (x s) w).

  (** With more than [n + 1] vectors, the weights can move in a direction that raises no coordinate of the mean. *)
  Lemma harmless_direction r x : (n < r)%nat ->
    exists z, ~ all (S r) (fun i => z i = 0) /\ sum (S r) z = 0 /\ all (S n) (fun w => mean_gain (S r) z x w <= 0).
  Proof.
    intros many. pose (equation w s := match w with O => 1 | _ => 1 * gain (x s) w + -1 * gain (x s) O end).
    destruct (dependence r equation) as (z & not_zero & solved).
    assert (balanced : sum (S r) z = 0) by (rewrite <- (solved O) by lia; apply sum_ext; intros; simpl; ring).
    assert (alike : all (S n) (fun w => mean_gain (S r) z x w = mean_gain (S r) z x O)).
    { intros [| w] ?; [trivial |]. specialize (solved (S w) ltac:(lia)). unfold equation in solved.
      rewrite expected_linear in solved. unfold mean_gain. lra. }
    assert (exists sign, sign <> 0 /\ sign * mean_gain (S r) z x O <= 0) as (sign & ? & ?).
    { destruct (Rle_dec (mean_gain (S r) z x O) 0); [exists 1 | exists (-1)]; lra. }
    exists (fun i => sign * z i). repeat split.
    - intros zero. apply not_zero. intros i inside. now destruct (Rmult_integral _ _ (zero i inside)).
    - rewrite sum_scale, balanced. ring.
    - intros w inside. apply Rle_trans with (sign * mean_gain (S r) z x w); [| now rewrite alike].
      right. unfold mean_gain, expected. rewrite <- sum_scale. apply sum_ext. intros; ring.
  Qed.

  (** So one of the vectors can be dropped. *)
  Lemma drop_one r u x : (n < r)%nat -> simplex (S r) u -> exists j v, simplex r v /\
    all (S n) (fun w => mean_gain r v (fun s => x (without j r s)) w <= mean_gain (S r) u x w).
  Proof.
    intros many [signs total]. destruct (harmless_direction r x many) as (z & not_zero & balanced & harmless).
    destruct (first_to_vanish (S r) u z signs) as [rising | (t & j & ? & ? & gone & kept)].
    { destruct not_zero. intros i inside. apply Rle_antisym; [| auto].
      rewrite <- balanced. now apply term_at_most_sum. }
    pose (moved i := u i + t * z i). fold (moved j) in gone. exists j, (fun s => moved (without j r s)). repeat split.
    - intros s ?. apply kept. unfold without. destruct Nat.eqb; lia.
    - enough (whole : sum (S r) moved = 1) by (rewrite (sum_without j) in whole by lia; lra).
      unfold moved. rewrite sum_plus, sum_scale, total, balanced. ring.
    - intros w inside. specialize (harmless w inside).
      assert (whole : mean_gain (S r) moved x w = mean_gain (S r) u x w + t * mean_gain (S r) z x w).
      { unfold mean_gain, expected, moved. rewrite <- sum_scale, <- sum_plus. apply sum_ext. intros; ring. }
      unfold mean_gain at 1, expected in whole. rewrite (sum_without j), gone in whole by lia.
      unfold mean_gain at 1, expected. cbv beta in harmless. nra.
  Qed.

  (** Dropping goes on until at most [n + 1] are left. They keep any property [P] that all had. *)
  Theorem caratheodory (P : X -> Prop) r : forall u x, simplex r u -> all r (fun s => P (x s)) ->
    exists k v y, (k <= S n)%nat /\ simplex k v /\ all k (fun s => P (y s)) /\
      all (S n) (fun w => mean_gain k v y w <= mean_gain r u x w).
  Proof.
    induction r as [r IH] using lt_wf_ind. intros u x weights each. destruct (le_lt_dec r (S n)).
    { exists r, u, x. do 3 (split; trivial). intros w _. apply Rle_refl. }
    destruct r as [| r]; [lia |]. destruct (drop_one r u x) as (j & fewer & ? & better); [lia | trivial |].
    destruct (IH r (le_n _) fewer (fun s => x (without j r s))) as (k & v & y & ? & ? & ? & best); trivial.
    { intros s ?. apply each. unfold without. destruct Nat.eqb; lia. }
    exists k, v, y. do 3 (split; trivial). intros w ?. eapply Rle_trans; [apply best | apply better]; trivial.
  Qed.
End Reduction.
