(** The continuous game as its referee plays it: Sceptic's capital stays at most 1 + epsilon (Vovk 2007, Theorem 1).

    The rules are those of ContinuousRules.v. Any number of bets may be open, to be settled or withdrawn in any order.
    A bet is given by what it gains at each outcome, at the forecast that was played. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Functions Sums Simplex Bookkeeping ContinuousRules.
Open Scope R_scope.

Section Game.
  Variables (M : nat) (epsilon weight unit : R).
  Hypotheses (slack_nonnegative : 0 <= epsilon) (weight_positive : 0 < weight) (unit_positive : 0 < unit).

  Record position := {
    capital : R;  (* as the referee tallies it, rounded up *)
    exact_capital : R;
    spent : R;  (* the slack used *)
    next_bet : nat;  (* its number *)
    open_bets : list (nat -> R)
  }.

  Definition charged (gain : nat -> R) : R := charge M gain weight unit.

  Definition accepts (s : position) (p gain : nat -> R) : Prop :=
    is_forecast M p /\ is_legal M p gain /\ is_defensive M gain epsilon weight unit (spent s) (INR (next_bet s)).

  (** The outcome [y] is a probability vector: all on one outcome, or divided for a partial win. *)
  Inductive reachable : position -> Prop :=
  | opening : reachable {| capital := 1; exact_capital := 1; spent := 0; next_bet := 1; open_bets := nil |}
  | offer s p gain : reachable s -> accepts s p gain ->
      reachable {| capital := capital s; exact_capital := exact_capital s;
                   spent := spent s + charged gain; next_bet := S (next_bet s); open_bets := gain :: open_bets s |}
  | settle s newer gain older y : reachable s -> open_bets s = newer ++ gain :: older -> simplex M y ->
      reachable {| capital := next_capital weight unit (capital s) (expected M y gain);
                   exact_capital := exact_capital s + weight * expected M y gain;
                   spent := spent s; next_bet := next_bet s; open_bets := newer ++ older |}
  | withdraw s newer gain older : reachable s -> open_bets s = newer ++ gain :: older ->
      reachable {| capital := capital s; exact_capital := exact_capital s;
                   spent := spent s - charged gain; next_bet := pred (next_bet s); open_bets := newer ++ older |}.

  (** The charge is the most that the bet can win, rounded up. *)
  Lemma charge_rounds_up gain : charged gain = round_up unit (weight * Rmax 0 (maximum M gain)).
  Proof. unfold charged, charge, round_up. now rewrite (Ropp_mult_distr_l weight). Qed.

  (** A win is rounded up too. *)
  Lemma win_rounds_up before won : next_capital weight unit before won = before + round_up unit (weight * won).
  Proof. unfold next_capital, round_up. rewrite (Ropp_mult_distr_l weight). ring. Qed.

  (** No charge is negative. *)
  Lemma charge_nonnegative gain : 0 <= charged gain.
  Proof.
    rewrite charge_rounds_up. eapply Rle_trans; [| now apply round_up_range].
    apply Rmult_le_pos; [lra | apply Rmax_l].
  Qed.

  (** Whatever happens, a bet wins at most its charge. *)
  Lemma win_at_most_charge y gain : simplex M y -> round_up unit (weight * expected M y gain) <= charged gain.
  Proof.
    intros outcome. rewrite charge_rounds_up. apply round_up_le, Rmult_le_compat_l; [lra .. |].
    rewrite <- (expected_constant M y (Rmax _ _) outcome). apply expected_le, at_most_peak. exact outcome.
  Qed.

  (** A defensive forecast keeps the slack used within epsilon. *)
  Lemma within_slack s p gain : accepts s p gain -> spent s <= epsilon -> spent s + charged gain <= epsilon.
  Proof. unfold charged. intros (_ & _ & [free | within]) before; [lra |]. pose proof (pos_INR (next_bet s)). nra. Qed.

  (** The slack used covers what has been won, and all that the open bets can still win. *)
  Lemma accounts s : reachable s ->
    exact_capital s <= capital s /\ capital s + charges charged (open_bets s) <= 1 + spent s /\ spent s <= epsilon.
  Proof.
    induction 1 as [| s p gain _ IH accepted | s newer gain older y _ IH bets outcome | s newer gain older _ IH bets];
      cbn [capital exact_capital spent open_bets charges].
    - lra.
    - pose proof (within_slack s p gain accepted). lra.
    - rewrite bets, charges_without in IH. rewrite win_rounds_up.
      pose proof (win_at_most_charge y gain outcome).
      pose proof (round_up_range unit (weight * expected M y gain) unit_positive). lra.
    - rewrite bets, charges_without in IH. pose proof (charge_nonnegative gain). lra.
  Qed.

  (** In every play, the capital stays at most 1 + epsilon. *)
  Theorem capital_bounded s : reachable s -> exact_capital s <= capital s <= 1 + epsilon.
  Proof. intros play%accounts. pose proof (charges_nonnegative charged (open_bets s) charge_nonnegative). lra. Qed.

  (** So it does when the winnings are spread over several slots, as in a game with no limit on open bets. *)
  Corollary capital_per_slot_bounded s slots : reachable s -> 1 <= slots -> 1 + (capital s - 1) / slots <= 1 + epsilon.
  Proof.
    intros play%capital_bounded some. assert ((capital s - 1) / slots * slots = capital s - 1) by (field; lra). nra.
  Qed.

  (** What is accepted is a probability vector, under which the bet's mean gain is at most 0. *)
  Theorem accepted_is_legal s p gain : accepts s p gain -> simplex M p /\ expected M p gain <= 0.
  Proof. intros (forecast & legal & _). split; [apply simplex_test, forecast | exact legal]. Qed.

  (** The referee accepts, in any position, a forecast at which Sceptic gains at no outcome. See Defence.v for one. *)
  Theorem harmless_is_accepted s p gain : simplex M p -> all M (fun w => gain w <= 0) -> accepts s p gain.
  Proof.
    intros forecast harmless. split; [apply simplex_test, forecast | split].
    - change (expected M p gain <= 0). rewrite <- (expected_constant M p 0 forecast). now apply expected_le.
    - assert (1 <= M)%nat by (destruct M, forecast; simpl in *; [lra | lia]).
      left. fold (charged gain). rewrite charge_rounds_up, peak_0, Rmult_0_r by assumption. apply round_up_0.
  Qed.
End Game.
