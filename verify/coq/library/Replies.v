(** Checkers, in exact fractions, of the evidence about a target: a point in it, replies, or a separation. *)

From Coq Require Import Qreals Lra Lia.
From Verify Require Import Formulas Sums Targets.
Open Scope R_scope.

(** * Sums *)

Local Lemma sum_same N f g : (forall i, f i = g i) -> sum N f = sum N g.
Proof. intros same. induction N; simpl; congruence. Qed.

Local Lemma sum_times N a f : a * sum N f = sum N (fun i => a * f i).
Proof. induction N; simpl; lra. Qed.

Local Lemma sum_zero N : sum N (fun _ => 0) = 0.
Proof. induction N; simpl; lra. Qed.

Local Lemma sum_swap N M f : sum N (fun i => sum M (f i)) = sum M (fun j => sum N (fun i => f i j)).
Proof. induction N; simpl; [now rewrite sum_zero | now rewrite sum_plus, IHN]. Qed.

(** The sum of f, weighted by p. *)
Definition weighted (N : nat) (p f : nat -> R) : R := sum N (fun i => p i * f i).

Lemma weighted_same N p f g : (forall i, f i = g i) -> weighted N p f = weighted N p g.
Proof. intros same. apply sum_same. intros i. now rewrite same. Qed.

Lemma weighted_plus N p f g : weighted N p (fun i => f i + g i) = weighted N p f + weighted N p g.
Proof. unfold weighted. induction N; simpl; lra. Qed.

Lemma weighted_swap N M p q f :
  weighted N p (fun i => weighted M q (f i)) = weighted M q (fun j => weighted N p (fun i => f i j)).
Proof.
  unfold weighted. erewrite sum_same by (intro; apply sum_times). rewrite sum_swap.
  apply sum_same. intros j. rewrite sum_times. apply sum_same. intros i. ring.
Qed.

Lemma weighted_constant N p a : sum N p = 1 -> weighted N p (fun _ => a) = a.
Proof. intros total. unfold weighted. rewrite (sum_same _ _ (fun i => a * p i)), <- sum_times, total; intros; ring. Qed.

(** A mean of numbers that are at most 0 is at most 0. *)
Lemma mean_at_most_0 N p f : mixed N p -> all N (fun i => f i <= 0) -> weighted N p f <= 0.
Proof.
  intros [weights _] below. rewrite <- (sum_zero N). apply sum_le.
  intros i inside. specialize (weights i inside). specialize (below i inside). simpl in *. nra.
Qed.

(** A mean of positive numbers is positive. *)
Lemma mean_positive N p f : mixed N p -> all N (fun i => 0 < f i) -> 0 < weighted N p f.
Proof.
  intros [weights total] above.
  enough ((sum N p = 0 /\ weighted N p f = 0) \/ 0 < weighted N p f) by lra.
  clear total. unfold weighted, all in *. induction N as [| N before]; simpl; [lra |].
  assert (0 < f N) by auto. destruct (weights N) as [positive | <-], before; auto; try lra; right; nra.
Qed.

(** * Fractions *)

Fixpoint total (N : nat) (f : nat -> Q) : Q := match N with O => 0%Q | S last => Qred (total last f + f last) end.
Definition dot (N : nat) (p f : nat -> Q) : Q := total N (fun i => p i * f i)%Q.
Fixpoint each (N : nat) (test : nat -> bool) : bool := match N with O => true | S n => each n test && test n end.
Definition is_mixed (N : nat) (p : nat -> Q) : bool := each N (fun i => Qle_bool 0 (p i)) && Qeq_bool (total N p) 1.
Definition real (f : nat -> Q) (i : nat) : R := Q2R (f i).

Local Lemma real_0 : Q2R 0 = 0. Proof. unfold Q2R. simpl. lra. Qed.
Local Lemma real_1 : Q2R 1 = 1. Proof. unfold Q2R. simpl. lra. Qed.
Local Lemma real_reduced a : Q2R (Qred a) = Q2R a. Proof. apply Qeq_eqR, Qred_correct. Qed.
Local Lemma real_le a b : Qle_bool a b = true -> Q2R a <= Q2R b. Proof. intro. now apply Qle_Rle, Qle_bool_iff. Qed.

Local Lemma real_lt a b : negb (Qle_bool b a) = true -> Q2R a < Q2R b.
Proof. intros checked. apply Qlt_Rlt, Qnot_le_lt. rewrite <- Qle_bool_iff. now destruct (Qle_bool b a). Qed.

Lemma real_total N f : Q2R (total N f) = sum N (real f).
Proof. induction N; cbn [total sum]; [apply real_0 | now rewrite real_reduced, Q2R_plus, IHN]. Qed.

Lemma real_dot N p f : Q2R (dot N p f) = weighted N (real p) (real f).
Proof. unfold dot. rewrite real_total. apply sum_same. intro. apply Q2R_mult. Qed.

Lemma each_holds N test : each N test = true -> all N (fun i => test i = true).
Proof.
  induction N as [| N before]; intros checked i inside; [lia |]. apply andb_prop in checked as [earlier last].
  destruct (Nat.eq_dec i N) as [-> |]; [exact last | apply before; [exact earlier | lia]].
Qed.

Lemma is_mixed_holds N p : is_mixed N p = true -> mixed N (real p).
Proof.
  intros [weights one]%andb_prop. split.
  - intros i inside. rewrite <- real_0. apply real_le, (each_holds _ _ weights i inside).
  - rewrite <- real_total, <- real_1. now apply Qeq_eqR, Qeq_bool_eq.
Qed.

(** The same function, with its first N values worked out once. *)
Definition stored {X} (N : nat) (f : nat -> X) : nat -> X :=
  let values := map f (seq 0 N) in fun i => match nth_error values i with Some x => x | None => f i end.

Lemma stored_same {X} N (f : nat -> X) i : stored N f i = f i.
Proof.
  unfold stored. rewrite nth_error_map. destruct (nth_error (seq 0 N) i) as [k |] eqn:found; [simpl | reflexivity].
  assert (inside : (i < length (seq 0 N))%nat) by (apply nth_error_Some; congruence). rewrite seq_length in inside.
  apply (nth_error_nth _ _ O) in found. rewrite seq_nth in found by exact inside. now subst.
Qed.

Section Game.
  Variable G : game.
  Let I := ours G.
  Let J := theirs G.

  (** * A point of the target *)

  Theorem point_in_target (x : list Q) :
    each (rows G) (fun r => Qle_bool (dot (coordinates G) (normal G r) (item x)) (bound G r)) = true ->
    exists x, in_target G x.
  Proof.
    intros checked. exists (real (item x)). intros r inside.
    pose proof (real_le _ _ (each_holds _ _ checked r inside)) as below. now rewrite real_dot in below.
  Qed.

  (** * How far a payoff is past the target's bounds *)

  (** For a corner j of a cell of their mixed actions, a row r of the target, and our action i. *)
  Definition excesses := nat -> nat -> nat -> Q.

  Definition tabulated (f : nat -> nat -> Q) := stored (rows G) (fun r => stored I (f r)).

  Definition excess : excesses :=
    stored J (fun j => tabulated (fun r i => dot (coordinates G) (normal G r) (payoff G i j) - bound G r)%Q).

  Definition mean_excess (A : excesses) (p q : nat -> R) (r : nat) : R :=
    weighted I p (fun i => weighted J q (fun j => Q2R (A j r i))).

  Lemma mean_excess_meaning p q r : mixed I p -> mixed J q ->
    mean_excess excess p q r = weighted (coordinates G) (real (normal G r)) (mean_payoff G p q) - Q2R (bound G r).
  Proof.
    intros [_ p_total] [_ q_total].
    change (mean_payoff G p q) with (fun c => weighted I p (fun i => weighted J q (fun j => Q2R (payoff G i j c)))).
    rewrite weighted_swap. unfold Rminus. rewrite <- (weighted_constant I p (- _)), <- weighted_plus by assumption.
    apply weighted_same. intros i.
    rewrite weighted_swap, <- (weighted_constant J q (- _)), <- weighted_plus by assumption.
    apply weighted_same. intros j. unfold excess, tabulated. now rewrite !stored_same, Q2R_minus, real_dot.
  Qed.

  Lemma in_target_by_excess p q : mixed I p -> mixed J q ->
    in_target G (mean_payoff G p q) <-> all (rows G) (fun r => mean_excess excess p q r <= 0).
  Proof.
    intros ours_mixed theirs_mixed.
    split; intros below r inside; specialize (below r inside); simpl in *;
      rewrite mean_excess_meaning in * by assumption; unfold weighted, real in *; lra.
  Qed.

  (** * A separation *)

  (** Against q, each of our actions is past the mean of the target's rows by the multipliers. *)
  Theorem separation (q multipliers : list Q) :
    is_mixed J (item q) && is_mixed (rows G) (item multipliers) &&
    (let A := excess in each I (fun i =>
      negb (Qle_bool (dot (rows G) (item multipliers) (fun r => dot J (item q) (fun j => A j r i))) 0))) = true ->
    is_separated G.
  Proof.
    intros [[q_mixed%is_mixed_holds rows_mixed%is_mixed_holds]%andb_prop beyond]%andb_prop.
    exists (real (item q)). split; [exact q_mixed |]. intros p p_mixed inside.
    apply in_target_by_excess, (mean_at_most_0 _ _ _ rows_mixed) in inside; try assumption.
    unfold mean_excess in inside. rewrite weighted_swap in inside. revert inside.
    apply Rlt_not_le, mean_positive; [exact p_mixed |]. intros i is_ours.
    pose proof (real_lt _ _ (each_holds _ _ beyond i is_ours)) as past. rewrite real_0, real_dot in past.
    erewrite weighted_same in past by (intro; apply real_dot). exact past.
  Qed.

  (** * Replies, cell by cell *)

  Definition answered (A : excesses) (q : nat -> R) : Prop :=
    exists p, mixed I p /\ all (rows G) (fun r => mean_excess A p q r <= 0).

  Definition settled (A : excesses) : Prop := forall q, mixed J q -> answered A q.

  (** There is a reply to each corner, and no Bernstein coefficient of the excess is positive. *)
  Definition settles (A : excesses) (reply : nat -> nat -> Q) : bool :=
    each J (fun v => is_mixed I (reply v)) &&
    each (rows G) (fun r => each J (fun v => each J (fun w =>
      Qle_bool (dot I (reply v) (A w r) + dot I (reply w) (A v r)) 0))).

  (** Inside the cell we mix the corners' replies by the same weights as they mix the corners. *)
  Lemma settles_holds A reply : settles A reply = true -> settled A.
  Proof.
    intros [replies%each_holds coefficients%each_holds]%andb_prop q q_mixed.
    assert (reply_mixed : all J (fun v => mixed I (real (reply v)))) by (intros v ?; now apply is_mixed_holds, replies).
    pose (p i := weighted J q (fun v => real (reply v) i)).
    assert (by_corner : forall f, weighted I p f = weighted J q (fun v => weighted I (real (reply v)) f)).
    { intros f. transitivity (weighted I f p); [apply sum_same; intro; ring |].
      unfold p. rewrite weighted_swap. apply weighted_same. intros v. apply sum_same. intro. ring. }
    exists p. repeat split.
    - intros i inside. rewrite <- (sum_zero J). apply sum_le. intros v corner.
      apply Rmult_le_pos; [now apply q_mixed | now apply reply_mixed].
    - unfold p, weighted. rewrite sum_swap, <- (proj2 q_mixed).
      apply Rle_antisym; apply sum_le; intros v corner; rewrite <- sum_times, (proj2 (reply_mixed v corner)); lra.
    - intros r inside. pose (past v w := Q2R (dot I (reply v) (A w r))).
      replace (mean_excess A p q r) with (weighted J q (fun v => weighted J q (past v))).
      + enough (twice : weighted J q (fun v => weighted J q (fun w => past v w + past w v)) <= 0).
        { erewrite weighted_same in twice by (intro; apply weighted_plus).
          rewrite weighted_plus, (weighted_swap _ _ _ _ (fun v w => past w v)) in twice.
          change (weighted J q (fun v => weighted J q (past v)) + weighted J q (fun v => weighted J q (past v)) <= 0)
            in twice. lra. }
        apply mean_at_most_0; [exact q_mixed |]. intros v first. apply mean_at_most_0; [exact q_mixed |].
        intros w second. unfold past. rewrite <- Q2R_plus, <- real_0.
        apply real_le, (each_holds _ _ (each_holds _ _ (coefficients r inside) v first) w second).
      + unfold mean_excess. rewrite by_corner. apply weighted_same. intros v.
        rewrite weighted_swap. apply weighted_same. intros w. apply real_dot.
  Qed.

  (** The cell in which a * corner i + b * corner j takes the place of corner j. *)
  Definition moved (A : excesses) (i j : nat) (a b : Q) : excesses :=
    let corner := tabulated (fun r x => Qred (a * A i r x + b * A j r x)) in
    fun k => if Nat.eqb k j then corner else A k.

  Local Lemma sum_at N k a : (k < N)%nat -> sum N (fun i => if Nat.eqb i k then a else 0) = a.
  Proof.
    enough (sum N (fun i => if Nat.eqb i k then a else 0) = if Nat.ltb k N then a else 0) as ->.
    - now intros ->%Nat.ltb_lt.
    - induction N as [| N before]; [reflexivity |]. cbn [sum]. rewrite before.
      destruct (Nat.ltb_spec k N), (Nat.eqb_spec N k), (Nat.ltb_spec k (S N)); lia || lra.
  Qed.

  (** A mixed action on that side of the cut is a mixture of the smaller cell's corners. *)
  Lemma in_moved_cell A i j a b q :
    (i < J)%nat -> (j < J)%nat -> i <> j -> 0 < Q2R b -> Q2R a + Q2R b = 1 ->
    mixed J q -> q j * Q2R a <= q i * Q2R b -> settled (moved A i j a b) -> answered A q.
  Proof.
    intros i_inside j_inside different positive shares [weights one] side smaller.
    pose (t := q j / Q2R b). assert (q_j : q j = t * Q2R b) by (unfold t; field; lra).
    pose (w k := if Nat.eqb k j then t else if Nat.eqb k i then q i - t * Q2R a else q k).
    assert (same : forall f,
      weighted J w (fun k => if Nat.eqb k j then Q2R a * f i + Q2R b * f j else f k) = weighted J q f).
    { intros f. pose (shift := t * Q2R a * f i).
      transitivity (sum J (fun k =>
        q k * f k + (if Nat.eqb k j then shift else 0) + (if Nat.eqb k i then - shift else 0))).
      - apply sum_same. intros k. unfold w, shift.
        destruct (Nat.eqb_spec k j), (Nat.eqb_spec k i); subst; try lia; rewrite ?q_j; ring.
      - rewrite !sum_plus, !sum_at by assumption. unfold weighted. ring. }
    destruct (smaller w) as (p & p_mixed & below).
    - split.
      + intros k inside. pose proof (weights j j_inside) as at_j. simpl in at_j. rewrite q_j in side, at_j. unfold w.
        destruct (Nat.eqb k j), (Nat.eqb k i); [nra | nra | nra | now apply weights].
      + rewrite <- (weighted_constant J q 1 one), <- same. apply sum_same. intros k. destruct (Nat.eqb k j); nra.
    - exists p. split; [exact p_mixed |]. intros r inside. eapply Rle_trans; [apply Req_le | exact (below r inside)].
      apply weighted_same. intros x. rewrite <- same. apply weighted_same. intros k. unfold moved, tabulated.
      destruct (Nat.eqb k j); [| reflexivity]. now rewrite !stored_same, real_reduced, Q2R_plus, !Q2R_mult.
  Qed.

  Inductive subdivision :=
  | Settle (replies : list (list Q))
  | Split (i j : nat) (share : Q) (near_i near_j : subdivision).

  Fixpoint covers (A : excesses) (cells : subdivision) : bool :=
    match cells with
    | Settle replies => settles A (cell replies)
    | Split i j share near_i near_j =>
        Nat.ltb i J && Nat.ltb j J && negb (Nat.eqb i j) && negb (Qle_bool share 0) && negb (Qle_bool 1 share) &&
        covers (moved A i j share (1 - share)) near_i && covers (moved A j i (1 - share) share) near_j
    end.

  Lemma covers_holds cells : forall A, covers A cells = true -> settled A.
  Proof.
    induction cells as [replies | i j share near_i first near_j second]; intros A; [apply settles_holds |].
    cbn [covers]. rewrite !andb_true_iff, !Nat.ltb_lt, (negb_true_iff (Nat.eqb i j)), Nat.eqb_neq.
    intros [[[[[[? ?] ?] above%real_lt] below%real_lt] ?] ?] q q_mixed.
    pose proof (Q2R_minus 1 share). rewrite real_0 in above. rewrite real_1 in *.
    destruct (Rle_dec (q j * Q2R share) (q i * Q2R (1 - share))).
    - apply (in_moved_cell A i j share (1 - share)); auto; lra.
    - apply (in_moved_cell A j i (1 - share) share); auto; lra.
  Qed.

  Theorem replies_by_cells cells : covers excess cells = true -> has_replies G.
  Proof.
    intros checked q q_mixed. destruct (covers_holds _ _ checked q q_mixed) as (p & p_mixed & below).
    exists p. split; [exact p_mixed | now apply in_target_by_excess].
  Qed.
End Game.
