(** Blackwell's game as its referee plays it: safe actions keep the total on the rate, in every round.

    The rules are those of ApproachRules.v. We have A actions and they have B. Payoffs have D coordinates, and their
    squared lengths are at most L. NearestPoint.v shows that [gap_squared] is the squared distance from the total
    to t times the target. *)

From Coq Require Import Classical Lia Lra.
From Verify Require Import Formulas Sums FiniteSums Simplex Lengths ApproachRules NearestPoint.
Open Scope R_scope.

(** The arithmetic of a round after the first, for a target that need not be a cone. *)
Lemma spread_arithmetic t slack gap spread jump overshoot :
  1 <= t -> 0 <= slack -> 0 <= spread -> 0 <= jump -> overshoot <= slack ->
  t = 1 \/ gap <= 2 * spread + 4 * t * slack ->
  jump + 2 * ((t + 1) / t) * overshoot + (1 - / t ^ 2) * gap <= 2 * (spread + t / (t + 1) * jump) + 4 * (t + 1) * slack.
Proof.
  intros later ? ? ? ? before.
  assert (share : 0 < / t <= 1) by (split; [apply Rinv_0_lt_compat | rewrite <- Rinv_1; apply Rinv_le_contravar]; lra).
  assert (t * / t = 1) by (field; lra).
  replace ((t + 1) / t) with (1 + / t) by (field; lra). replace (/ t ^ 2) with (/ t * / t) by (field; lra).
  assert (jump <= 2 * (t / (t + 1) * jump)).
  { assert (t / (t + 1) * (t + 1) = t) by (field; lra). assert (1 <= 2 * (t / (t + 1))) by nra. nra. }
  assert ((1 + / t) * overshoot <= 2 * slack) by nra.
  enough ((1 - / t * / t) * gap <= 2 * spread + 4 * t * slack) by lra.
  assert (0 <= 2 * spread + 4 * t * slack) by nra. assert (0 <= 1 - / t * / t <= 1) by nra.
  destruct before as [-> |]; [rewrite Rinv_1; lra | nra].
Qed.

Section Game.
  Variables (A B D rows : nat) (payoff : nat -> nat -> nat -> R) (normals : nat -> nat -> R) (bounds : nat -> R).
  Variables (epsilon L : R).
  Hypothesis payoffs_short : all A (fun i => all B (fun j => squared D (payoff i j) <= L)).

  Notation projects multiplier total t := (is_projection D rows normals bounds multiplier total t).
  Notation safe multiplier p := (is_safe D A rows B payoff normals bounds multiplier p epsilon L).
  Notation away multiplier := (normal rows normals multiplier).
  Notation gap multiplier := (squared D (away multiplier)).
  Notation within := (within D rows normals bounds).

  (** [reachable T total multiplier]: after T rounds the payoffs sum to [total], and [multiplier] shows the nearest
      point. The referee tests [is_on_rate] as well. That is no condition here, since it is what we prove. *)
  Inductive reachable : nat -> (nat -> R) -> (nat -> R) -> Prop :=
  | opening : reachable 0 (fun _ => 0) (fun _ => 0)
  | round T total multiplier p q next : reachable T total multiplier ->
      simplex A p -> safe multiplier p -> simplex B q -> projects next (next_total A B payoff total p q) (INR T + 1) ->
      reachable (S T) (next_total A B payoff total p q) next.

  (** * One round *)

  (** Before the first round, the normal is 0. *)
  Lemma opening_normal c : away (fun _ => 0) c = 0.
  Proof. apply sum_zeros. intros r _. ring. Qed.

  (** The multipliers in hand always show the nearest point. *)
  Lemma always_projects T total multiplier : reachable T total multiplier -> projects multiplier total (INR T).
  Proof.
    destruct 1; [| now rewrite S_INR]. intros r _. unfold room.
    rewrite sum_zeros by (intros c _; rewrite opening_normal; ring). simpl. lra.
  Qed.

  (** A mixed payoff is no longer than the longest. *)
  Lemma paid_short p q : simplex A p -> simplex B q -> squared D (paid A B payoff p q) <= L.
  Proof.
    intros ours theirs. apply (mean_is_short D B q (reply A payoff p) L theirs). intros j ?.
    apply (mean_is_short D A p (fun i => payoff i j) L ours). intros i ?. now apply payoffs_short.
  Qed.

  (** An action that is safe against each reply is safe against a mixed one. *)
  Lemma paid_safe multiplier p q : safe multiplier p -> simplex B q ->
    inner D (away multiplier) (paid A B payoff p q) <= offset rows bounds multiplier + slack epsilon L.
  Proof.
    intros each theirs. eapply Rle_trans; [apply Req_le, (inner_weighted D B _ q (reply A payoff p)) |].
    apply mean_at_most; [exact theirs | exact each].
  Qed.

  (** * Cones *)

  (** The last nearest point is still in the cone, so a round adds at most L and twice the slack to the squared gap. *)
  Lemma cone_gap T total multiplier : is_cone rows bounds -> reachable T total multiplier ->
    gap multiplier <= INR T * L + 2 * INR T * slack epsilon L.
  Proof.
    intros cone. induction 1 as [| T total multiplier p q next play%always_projects IH ours is_safe theirs nearest].
    - unfold squared. rewrite sum_zeros by (intros c _; rewrite opening_normal; ring). simpl. lra.
    - eapply Rle_trans; [apply (none_nearer _ _ _ _ _ _ _ nearest (fun c => total c - away multiplier c)) |].
      + intros r inside. pose proof (nearest_within _ _ _ _ _ _ _ play r inside) as member.
        cbv beta in member. rewrite (cone r inside) in *. lra.
      + rewrite (squared_combination D 1 (away multiplier) 1 (paid A B payoff p q)) by (intro; unfold next_total; ring).
        assert (offset rows bounds multiplier = 0) by (apply sum_zeros; intros r inside; rewrite (cone r inside); ring).
        pose proof (paid_short p q ours theirs). pose proof (paid_safe multiplier p q is_safe theirs).
        rewrite S_INR. lra.
  Qed.

  (** * Other targets *)

  (** The spread is at least the sum of the payoffs' squared distances from their mean. *)
  Definition spread (t : R) (total : nat -> R) : R := t * L - squared D total / t.

  (** The squared distance of a new payoff [x] from the mean so far. *)
  Definition jump (t : R) (total x : nat -> R) : R := squared D (fun c => x c - total c / t).

  (** The spread grows with each jump. *)
  Lemma spread_grows t total x : 1 <= t -> squared D x <= L ->
    spread t total + t / (t + 1) * jump t total x <= spread (t + 1) (fun c => total c + x c).
  Proof.
    intros later short.
    enough (spread (t + 1) (fun c => total c + x c) = spread t total + t / (t + 1) * jump t total x + (L - squared D x))
      by lra.
    unfold spread, jump. rewrite (squared_combination D 1 total 1 x (fun c => total c + x c)) by (intro; ring).
    rewrite (squared_combination D (- / t) total 1 x (fun c => x c - total c / t)) by (intro; field; lra). field. lra.
  Qed.

  (** The new gap is at most the distance to the last nearest point, scaled from t to t + 1. *)
  Lemma gap_after_round t total multiplier x next : 1 <= t ->
    projects multiplier total t -> projects next (fun c => total c + x c) (t + 1) ->
    gap next <= jump t total x + 2 * ((t + 1) / t) * (inner D (away multiplier) x - offset rows bounds multiplier)
                + (1 - / t ^ 2) * gap multiplier.
  Proof.
    intros later before after. pose (k := (t + 1) / t). pose (point c := total c - away multiplier c).
    assert (0 < k) by (apply Rdiv_lt_0_compat; lra). assert (k * t = t + 1) as scaled by (unfold k; field; lra).
    eapply Rle_trans; [apply (none_nearer _ _ _ _ _ _ _ after (fun c => k * point c)) | apply Req_le].
    - intros r inside. rewrite (inner_linear D _ k point 0 point), <- scaled by (intro; ring).
      pose proof (nearest_within _ _ _ _ _ _ _ before r inside : inner D (normals r) point <= t * bounds r). nra.
    - pose proof (nearest_on_plane _ _ _ _ _ _ _ before) as plane.
      rewrite (inner_linear D _ 1 total (-1) (away multiplier)), inner_self in plane by (intro; ring).
      rewrite (squared_combination D k (away multiplier) 1 (fun c => x c - total c / t))
        by (intro; unfold k, point; field; lra).
      rewrite (inner_linear D _ 1 x (- / t) total) by (intro; field; lra).
      replace (inner D (away multiplier) total) with (t * offset rows bounds multiplier + gap multiplier) by lra.
      unfold jump, k. field. lra.
  Qed.

  (** The target holds a point that is no longer than the longest payoff. *)
  Definition has_short_point : Prop := exists z, within 1 z /\ squared D z <= L.

  (** It does if it holds the payoff of some pair of mixed actions, as any target that can be approached does. *)
  Lemma payoff_is_short_point p q : simplex A p -> simplex B q -> within 1 (paid A B payoff p q) -> has_short_point.
  Proof. intros ours theirs member. exists (paid A B payoff p q). split; [exact member | now apply paid_short]. Qed.

  (** After round 1 the squared gap is at most 4 L. From then on it is within twice the spread, and the slack. *)
  Lemma general_gap T total multiplier : 0 <= slack epsilon L -> has_short_point -> reachable T total multiplier ->
    (1 <= T)%nat -> 0 <= spread (INR T) total /\
    gap multiplier <= if T =? 1 then 4 * L else 2 * spread (INR T) total + 4 * INR T * slack epsilon L.
  Proof.
    intros some_slack (z & member & z_short).
    induction 1 as [| T total multiplier p q next play IH ours is_safe theirs nearest]; intros started; [lia |].
    pose proof (paid_short p q ours theirs) as short. pose proof (paid_safe multiplier p q is_safe theirs).
    rewrite S_INR. unfold next_total in *. set (x := paid A B payoff p q) in *. destruct T as [| T].
    - assert (first : squared D (fun c => total c + x c) = squared D x).
      { inversion play. apply sum_ext. intros c _. ring. }
      cbn [INR Nat.eqb] in *. rewrite Rplus_0_l in *. unfold spread. split; [lra |].
      pose proof (none_nearer _ _ _ _ _ _ _ nearest z member).
      pose proof (squared_apart D (fun c => total c + x c) z). cbv beta in *. lra.
    - assert (later : 1 <= INR (S T)) by (apply (le_INR 1); lia). destruct IH as [spread_sign before]; [lia |].
      assert (earlier : INR (S T) = 1 \/
                        gap multiplier <= 2 * spread (INR (S T)) total + 4 * INR (S T) * slack epsilon L)
        by (destruct T; [left; reflexivity | right; exact before]).
      apply always_projects in play. cbn [Nat.eqb]. set (t := INR (S T)) in *.
      assert (jump_sign : 0 <= jump t total x) by apply squared_nonnegative.
      assert (0 <= t / (t + 1) * jump t total x) by (apply Rmult_le_pos; [left; apply Rdiv_lt_0_compat |]; lra).
      assert (overshoot : inner D (away multiplier) x - offset rows bounds multiplier <= slack epsilon L) by lra.
      pose proof (spread_grows t total x later short).
      pose proof (gap_after_round t total multiplier x next later play nearest).
      pose proof (spread_arithmetic _ _ _ _ _ _ later some_slack spread_sign jump_sign overshoot earlier). lra.
  Qed.

  (** * The rate *)

  (** In every play, the referee's test of the rate passes in every round. *)
  Theorem always_on_rate T total multiplier : 0 <= epsilon -> is_cone rows bounds \/ has_short_point ->
    reachable T total multiplier -> (1 <= T)%nat -> is_on_rate D rows normals bounds multiplier epsilon L (INR T).
  Proof.
    intros epsilon_sign target play started. change (gap multiplier <= limit rows bounds epsilon L (INR T)).
    unfold limit. destruct (classic (is_cone rows bounds)) as [cone | other].
    - rewrite ite_true by exact cone. exact (cone_gap T total multiplier cone play).
    - rewrite ite_false by exact other. destruct target as [| point]; [contradiction |].
      assert (some_slack : 0 <= slack epsilon L).
      { destruct point as (z & _ & ?). pose proof (squared_nonnegative D z). unfold slack. nra. }
      destruct (general_gap T total multiplier some_slack point play started) as [_ bound].
      destruct (Nat.eqb_spec T 1) as [-> | later]; [rewrite ite_true by reflexivity; simpl; lra |].
      rewrite ite_false by now apply not_1_INR. unfold spread in bound.
      enough (0 <= squared D total / INR T) by lra.
      apply Rmult_le_pos; [apply squared_nonnegative | left; apply Rinv_0_lt_compat, lt_0_INR; lia].
  Qed.

  (** With the limit written out: from round 2 on, the mean payoff is within sqrt ((2 + 4 epsilon) L / T) of the
      target, and from round 1 on within sqrt ((1 + 2 epsilon) L / T) of a cone. *)
  Corollary distance_bounded T total multiplier : 0 <= epsilon -> reachable T total multiplier ->
    exists z, within (INR T) z /\ let distance := squared D (fun c => total c - z c) in
      (is_cone rows bounds -> distance <= (1 + 2 * epsilon) * L * INR T) /\
      (~ is_cone rows bounds -> has_short_point -> (2 <= T)%nat -> distance <= (2 + 4 * epsilon) * L * INR T).
  Proof.
    intros epsilon_sign play.
    destruct (gap_is_distance _ _ _ _ _ _ _ (always_projects _ _ _ play)) as [(z & member & attained) _].
    exists z. split; [exact member |]. cbv zeta. rewrite <- attained. split.
    - intros cone. eapply Rle_trans; [exact (cone_gap T total multiplier cone play) | unfold slack; lra].
    - intros other point later. eapply Rle_trans; [apply (always_on_rate T total); auto; lia |].
      unfold limit, slack. rewrite !ite_false by (exact other || (apply not_1_INR; lia)). lra.
  Qed.
End Game.
