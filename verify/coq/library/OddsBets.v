(** A bettor on rows one by one, which multiplies the odds by exp(stake): what its tally claims is sound. *)

From Coq Require Import Lia Lra.
From Verify Require Import Formulas Sums Simplex Ville Evidence Tallies.

(** The mean of r^y, where r = exp s, and y is 1 with the probability [p] and otherwise 0. *)
Definition price (s p : R) : R := 1 + (exp s - 1) * p.

(** The probability at which an entry of [n] rows with the stake [s] and the room [m] is charged. *)
Definition charged (s m n said : R) : R := ite (0 < s) (Rmin (said / n + m) 1) (Rmax (said / n - m) 0).

(** What that entry adds to the log of the capital. *)
Definition entry_log (s m n said wins losses : R) : R :=
  s * ite (0 < s) wins (n - losses) - n * ln (price s (charged s m n said)).

(** The rows with a bet are grouped, in any way, in [C] entries of one stake and room each. A row's [won] and [lost]
    may understate its outcome: both are 0 if it is blank. *)
Definition odds_claims (rows : play -> row) : claims := fun now x =>
  exists (C : nat) (entry : by_round nat) (s m : nat -> R) (won lost : by_round R),
    let n c := tally entry c (fun _ _ => 1) now in
    let said_in c := tally entry c (fun past _ => said (rows past)) now in
    every (fun past w => let c := entry past w in let r := rows past in
      ((c < C)%nat -> stake r = s c /\ room r = m c /\ won past w <= win r w <= 1 - lost past w) /\
      ((C <= c)%nat -> stake r = 0)) now /\
    all C (fun c => 0 < n c /\ 0 <= said_in c <= n c /\ 0 <= m c) /\
    x <= exp (sum C (fun c =>
      entry_log (s c) (m c) (n c) (said_in c) (tally entry c won now) (tally entry c lost now))).

(** A price is positive. *)
Lemma price_positive s p : 0 <= p <= 1 -> 0 < price s p.
Proof. intros. unfold price. pose proof (exp_pos s). destruct (Rle_dec (exp s) 1); nra. Qed.

(** A partial win pays at most its share: the exponential lies below its chord. *)
Lemma partial_win s y : 0 <= y <= 1 -> exp (s * y) <= price s y.
Proof.
  intros. pose proof (exp_pos (s * y)).
  assert (tangent : forall t, exp (s * y) * (1 + (t - s * y)) <= exp t).
  { intros t. replace t with (s * y + (t - s * y)) at 2 by ring. rewrite exp_plus.
    apply Rmult_le_compat_l; [lra | apply exp_ineq1_le]. }
  pose proof (tangent 0) as at_0. pose proof (tangent s) as at_s. rewrite exp_0 in at_0. unfold price. nra.
Qed.

(** The charged probability is at least as bad for the bettor as the mean of the true ones. *)
Lemma charged_is_safe s m n said truth : 0 < n /\ 0 <= said <= n /\ 0 <= m -> 0 <= truth <= n ->
  not_beyond s said (n * m) truth ->
  0 <= charged s m n said <= 1 /\ (exp s - 1) * (truth - n * charged s m n said) <= 0.
Proof.
  intros (? & ? & ?) ? [up down]. unfold charged, ite, Rmin, Rmax. set (p := said / n).
  assert (n * p = said) by (unfold p; field; lra). assert (0 <= p <= 1) by (split; nra).
  destruct decide as [positive |]; (split; [destruct Rle_dec; lra |]).
  - specialize (up positive). apply exp_increasing in positive. rewrite exp_0 in positive. destruct Rle_dec; nra.
  - destruct (Req_dec s 0) as [-> |]; [rewrite exp_0; lra |]. assert (negative : s < 0) by lra.
    specialize (down negative). apply exp_increasing in negative. rewrite exp_0 in negative. destruct Rle_dec; nra.
Qed.

Section Bettor.
  Variables (N : nat) (law : play -> nat -> R) (rows : play -> row).
  Let truth past := expected N (law past) (win (rows past)).

  (** Each row meets the null hypothesis, given the earlier ones. *)
  Definition odds_null : Prop := forall past, row_null N (law past) (rows past).

  Hypothesis law_is_probability : forall past, simplex N (law past).
  Hypothesis null : odds_null.

  (** The log of the bettor's factor, were it charged the true probability. *)
  Let log_factor past w := let r := rows past in stake r * win r w - ln (price (stake r) (truth past)).

  (** The true probability lies in [0, 1]. *)
  Lemma truth_range past : 0 <= truth past <= 1.
  Proof. apply expected_range; [trivial | apply null]. Qed.

  (** That factor has a mean of at most 1. *)
  Lemma odds_factor_is_fair past : expected N (law past) (fun w => exp (log_factor past w)) <= 1.
  Proof.
    unfold log_factor. set (s := stake (rows past)). pose proof (price_positive s _ (truth_range past)) as positive.
    set (paid := price s (truth past)) in *. pose proof (Rinv_0_lt_compat _ positive).
    apply Rle_trans with (expected N (law past) (fun w => / paid + (exp s - 1) / paid * win (rows past) w)).
    - apply expected_le; trivial. intros w inside. unfold Rminus at 1. rewrite exp_plus, exp_Ropp, exp_ln by trivial.
      pose proof (partial_win s _ (proj1 (null past) w inside)) as chord. unfold price in chord. nra.
    - rewrite expected_affine by trivial. fold (truth past). right. unfold paid, price in *. field. lra.
  Qed.

  (** Jensen's inequality: an entry claims at most the log of the product of its rows' factors. *)
  Lemma entry_at_most_product (P : by_round Prop) entry c s m won lost now :
    let sum_of f := tally entry c f now in
    let n := sum_of (fun _ _ => 1) in let said_in := sum_of (fun past _ => said (rows past)) in
    every P now -> 0 < n /\ 0 <= said_in <= n /\ 0 <= m ->
    (forall past w, P past w -> entry past w = c -> let r := rows past in
      stake r = s /\ room r = m /\ won past w <= win r w <= 1 - lost past w) ->
    entry_log s m n said_in (sum_of won) (sum_of lost) <= sum_of log_factor.
  Proof.
    intros sum_of n said_in holds checked member. pose proof (tally_bound P entry c now holds) as summed.
    pose (q past (_ : nat) := truth past). pose (p past (_ : nat) := said (rows past)).
    pose (y past w := win (rows past) w). fold p in said_in.
    destruct (charged_is_safe s m n said_in (sum_of q) checked) as [range safe].
    { enough (0 * n + 0 * sum_of q + 0 * sum_of q <= sum_of q /\ 0 * n + 1 * sum_of q + 0 * sum_of q <= n) by lra.
      split; apply summed; intros past w _ _; destruct (truth_range past); unfold q; lra. }
    { split; intros side;
        [enough (- m * n + 1 * sum_of q + 0 * sum_of q <= said_in) by lra
        | enough (- m * n + 1 * said_in + 0 * sum_of q <= sum_of q) by lra];
        apply summed; intros past w here within; destruct (member past w here within) as (<- & <- & _);
        destruct (null past) as [_ [up down]]; unfold p, q, truth; lra. }
    unfold entry_log. set (at_p := charged s m n said_in) in *.
    pose proof (price_positive s at_p range) as positive. pose proof (Rinv_0_lt_compat _ positive).
    assert (wins : s * ite (0 < s) (sum_of won) (n - sum_of lost) <= s * sum_of y).
    { enough (0 * n + 1 * sum_of won + 0 * sum_of y <= sum_of y /\ 0 * n + 1 * sum_of lost + 1 * sum_of y <= n).
      - unfold ite. destruct decide; nra.
      - split; apply summed; intros past w here within; destruct (member past w here within); unfold y; lra. }
    pose (slope := / price s at_p * (exp s - 1)).
    enough ((slope * at_p - ln (price s at_p)) * n + s * sum_of y + - slope * sum_of q <= sum_of log_factor).
    { unfold slope in *. nra. }
    apply summed. intros past w here within. destruct (member past w here within) as [same _].
    pose proof (ln_below_tangent _ _ positive (price_positive s _ (truth_range past))) as tangent.
    unfold log_factor, y, q, slope. rewrite same. unfold price in *. lra.
  Qed.

  (** So no tally credits the bettor with more than a fair capital. *)
  Theorem odds_claims_sound : sound N law (odds_claims rows).
  Proof.
    eexists. split; [apply product_is_fair, odds_factor_is_fair |].
    intros now x (C & entry & s & m & won & lost & holds & checked & claimed).
    apply Rle_trans with (1 := claimed), exp_rises. rewrite <- (entries_add_up _ entry C _ now holds).
    - apply sum_le. intros c inside. apply entry_at_most_product with (1 := holds); [now apply checked |].
      intros past w [member _] <-. auto.
    - intros past w [_ idle] outside. unfold log_factor, price.
      rewrite (idle outside), exp_0. replace (1 + _) with 1 by ring. rewrite ln_1. ring.
  Qed.
End Bettor.
