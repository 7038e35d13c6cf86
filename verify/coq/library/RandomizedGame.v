(** The randomized game as its referee plays it: K <= (1 + epsilon) F, with fair side bets (Vovk 2007, Theorem 2).

    The rules are those of RandomizedRules.v. K is Sceptic's capital, and F is Forecaster's. Any number of bets may be
    open, to be settled or withdrawn in any order. Nothing is assumed of Sceptic's gains, or of the draws. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Functions Sums Simplex Bookkeeping RandomizedRules.
Open Scope R_scope.

Section Game.
  Variables (M : nat) (epsilon weight : R).
  Hypothesis slack_nonnegative : 0 <= epsilon.

  (** A mixture of [size] forecasts. At the i-th, Sceptic gains [gain i w] if the outcome is w. *)
  Record bet := {
    size : nat; chance : nat -> R; forecasts : nat -> nat -> R; gain : nat -> nat -> R;
    unit : R; unit_positive : 0 < unit;  (* in which this bet is rounded up *)
    drawn : nat
  }.

  Record position := {
    K : R;  (* as the referee tallies it, rounded up *)
    exact_K : R;
    F : R;
    spent : R;  (* the slack used *)
    open_bets : list bet
  }.

  Definition charged (b : bet) : R := charge M (size b) (chance b) (gain b) weight (unit b).
  Definition to_sceptic (b : bet) : nat -> nat -> R := rounded (gain b) weight (unit b).
  Definition to_forecaster (b : bet) : nat -> nat -> R :=
    side_bet M (size b) (chance b) (gain b) epsilon weight (unit b).

  Definition accepts (s : position) (b : bet) (allowance diameter : R) : Prop :=
    is_mixture (size b) (chance b) /\ is_narrow M (size b) (forecasts b) diameter /\
    is_defensive M (size b) (chance b) (gain b) weight (unit b) (spent s) allowance.

  (** Any schedule may set the allowance, up to epsilon. The outcome [y] is a probability vector: all on one outcome,
      or divided for a partial win. *)
  Inductive reachable : position -> Prop :=
  | opening : reachable {| K := 1; exact_K := 1; F := 1; spent := 0; open_bets := nil |}
  | offer s b allowance diameter : reachable s -> allowance <= epsilon -> accepts s b allowance diameter ->
      reachable {| K := K s; exact_K := exact_K s; F := F s;
                   spent := spent s + charged b; open_bets := b :: open_bets s |}
  | settle s newer b older y : reachable s -> open_bets s = newer ++ b :: older -> simplex M y ->
      reachable {| K := K s + expected M y (to_sceptic b (drawn b));
                   exact_K := exact_K s + expected M y (fun w => weight * gain b (drawn b) w);
                   F := F s + expected M y (to_forecaster b (drawn b));
                   spent := spent s; open_bets := newer ++ older |}
  | withdraw s newer b older : reachable s -> open_bets s = newer ++ b :: older ->
      reachable {| K := K s; exact_K := exact_K s; F := F s;
                   spent := spent s - charged b; open_bets := newer ++ older |}.

  (** Sceptic is paid its gain, rounded up. *)
  Lemma gain_rounds_up b i w : to_sceptic b i w = round_up (unit b) (weight * gain b i w).
  Proof. unfold to_sceptic, rounded, round_up. now rewrite (Ropp_mult_distr_l weight). Qed.

  (** What Sceptic is paid at an outcome, on average over the draw. *)
  Definition mean_paid (b : bet) (w : nat) : R := expected (size b) (chance b) (fun i => to_sceptic b i w).

  (** The charge is the most that this can be, rounded up. *)
  Lemma charge_rounds_up b : charged b = round_up (unit b) (Rmax 0 (maximum M (mean_paid b))).
  Proof. reflexivity. Qed.

  (** So it is at least that. *)
  Lemma charge_covers b : Rmax 0 (maximum M (mean_paid b)) <= charged b.
  Proof. rewrite charge_rounds_up. apply round_up_range, unit_positive. Qed.

  (** No charge is negative. *)
  Lemma charge_nonnegative b : 0 <= charged b.
  Proof. eapply Rle_trans; [apply Rmax_l | apply charge_covers]. Qed.

  (** Forecaster's side bet follows Sceptic's, less the charge. This holds on average, under any weights. *)
  Lemma side_bet_follows b N q (i w : nat -> nat) : simplex N q ->
    (1 + epsilon) * expected N q (fun k => to_forecaster b (i k) (w k)) =
    expected N q (fun k => to_sceptic b (i k) (w k)) - charged b.
  Proof.
    intros weights.
    replace (expected N q (fun k => to_forecaster b (i k) (w k)))
      with (expected N q (fun k => - charged b / (1 + epsilon) + / (1 + epsilon) * to_sceptic b (i k) (w k))).
    - rewrite expected_affine by assumption. field. lra.
    - apply sum_ext. intros k _. unfold to_forecaster, side_bet, to_sceptic, charged. field. lra.
  Qed.

  (** The side bet is fair or worse: whatever the outcome, its mean over the draw is at most 0. *)
  Theorem side_bet_fair s b allowance diameter y : accepts s b allowance diameter -> simplex M y ->
    simplex (size b) (chance b) /\ expected (size b) (chance b) (fun i => expected M y (to_forecaster b i)) <= 0.
  Proof.
    intros (mixture%simplex_test & _) outcome. split; [exact mixture |].
    replace (expected (size b) _ _)
      with (expected M y (fun w => expected (size b) (chance b) (fun i => to_forecaster b i w))).
    - rewrite <- (expected_constant M y 0 outcome). apply expected_le; [exact outcome |]. intros w inside.
      pose proof (side_bet_follows b (size b) (chance b) (fun i => i) (fun _ => w) mixture) as follows.
      pose proof (at_most_peak M (mean_paid b) w inside) as peak. pose proof (charge_covers b).
      cbv beta in follows, peak. fold (mean_paid b w) in follows. nra.
    - unfold expected at 2. rewrite expected_sum. apply sum_ext. intros i _.
      unfold expected. rewrite <- sum_scale. apply sum_ext. intros w _. ring.
  Qed.

  (** (1 + epsilon) F is ahead of K by the slack that is left, and by the charges of the open bets. *)
  Lemma accounts s : reachable s ->
    exact_K s <= K s /\ spent s <= epsilon /\
    (1 + epsilon) * F s = K s + (epsilon - spent s) + charges charged (open_bets s).
  Proof.
    induction 1 as [| s b ? ? _ IH ? (_ & _ & defensive) | s newer b older y _ IH bets outcome
                    | s newer b older _ IH bets];
      cbn [K exact_K F spent open_bets charges].
    - lra.
    - unfold is_defensive in defensive. fold (charged b) in defensive. lra.
    - rewrite bets, charges_without in IH.
      assert (expected M y (fun w => weight * gain b (drawn b) w) <= expected M y (to_sceptic b (drawn b))).
      { apply expected_le; [exact outcome |]. intros w _. rewrite gain_rounds_up. apply round_up_range, unit_positive. }
      assert ((1 + epsilon) * expected M y (to_forecaster b (drawn b)) =
              expected M y (to_sceptic b (drawn b)) - charged b)
        by exact (side_bet_follows b M y (fun _ => drawn b) (fun w => w) outcome).
      lra.
    - rewrite bets, charges_without in IH. pose proof (charge_nonnegative b). lra.
  Qed.

  (** In every play, whatever is drawn, K <= (1 + epsilon) F. *)
  Theorem capital_dominated s : reachable s -> exact_K s <= K s <= (1 + epsilon) * F s.
  Proof. intros play%accounts. pose proof (charges_nonnegative charged (open_bets s) charge_nonnegative). lra. Qed.

  (** Any two forecasts of an accepted mixture are within the diameter. *)
  Theorem accepted_is_narrow s b allowance diameter i j : accepts s b allowance diameter -> (j < i < size b)%nat ->
    sum M (fun w => (forecasts b i w - forecasts b j w) ^ 2) <= diameter ^ 2.
  Proof. intros (_ & narrow & _) order. apply narrow; [lia .. | apply lt_INR; lia]. Qed.

  (** The referee accepts, in any position, a narrow mixture that pays Sceptic at most 0 on average at each outcome. *)
  Theorem harmless_is_accepted s b allowance diameter : (1 <= M)%nat ->
    simplex (size b) (chance b) -> is_narrow M (size b) (forecasts b) diameter -> all M (fun w => mean_paid b w <= 0) ->
    accepts s b allowance diameter.
  Proof.
    intros some mixture narrow harmless. split; [apply simplex_test, mixture | split; [exact narrow | left]].
    fold (charged b). rewrite charge_rounds_up, peak_0 by assumption. apply round_up_0.
  Qed.
End Game.
