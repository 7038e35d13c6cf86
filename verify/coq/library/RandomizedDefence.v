(** A Forecaster that draws its forecast can defend against every legal move: the round of Theorem 2 of Vovk (2007),
    for [N] outcomes. The move may jump, and may be unbounded.

    The proof smooths the move with finitely many bumps, and defends against the result by Theorem 1. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Formulas Sums FiniteSums Simplex Compactness Defence Lipschitz Caratheodory.

Section Smoothing.
  Variables (N : nat) (move : (nat -> R) -> nat -> R) (delta radius : R).
  Hypotheses (some : (0 < N)%nat) (fair : legal N move) (slack : 0 < delta) (wide : 0 < radius).

  (** Positive if the move at [p] has a mean below [delta] under [q], and the two are near in [k] coordinates. *)
  Fixpoint margin (k : nat) (p q : nat -> R) : R :=
    match k with
    | O => delta - expected N q (move p)
    | S k => Rmin (margin k p q) (Rmin (radius - (q k - p k)) (radius + (q k - p k)))
    end.

  (** The bump whose centre is [p]. *)
  Definition bump (p q : nat -> R) : R := Rmax 0 (margin N p q).

  (** A bump is Lipschitz. *)
  Lemma bump_lipschitz p : lipschitz N (bump p).
  Proof.
    apply (lipschitz_combine N Rmax); auto using lipschitz_constant.
    enough (forall k, (k <= N)%nat -> lipschitz N (margin k p)) by auto. induction k as [| k IH]; intros inside; simpl.
    - apply (lipschitz_combine N Rminus); auto using lipschitz_constant.
      apply lipschitz_sum. intros w ?. now apply lipschitz_times, lipschitz_coordinate.
    - repeat (apply lipschitz_combine; [tauto | ..]); auto using lipschitz_constant, lipschitz_coordinate with arith.
  Qed.

  (** It is positive at its centre. *)
  Lemma bump_at_centre p : simplex N p -> 0 < bump p p.
  Proof.
    intros forecast%fair. apply Rlt_le_trans with (2 := Rmax_r _ _).
    enough (forall k, 0 < margin k p p) by trivial. induction k; simpl; repeat apply Rmin_pos; lra.
  Qed.

  (** Wherever it is positive, the centre is near, and the move there is almost fair. *)
  Lemma bump_support p q : 0 < bump p q -> expected N q (move p) < delta /\ near N radius p q.
  Proof.
    enough (each : forall k, 0 < margin k p q -> expected N q (move p) < delta /\ near k radius p q).
    { intros positive. apply each. unfold bump, Rmax in positive. destruct Rle_dec; lra. }
    induction k as [| k IH]; simpl; [split; [lra | intros w ?; lia] |].
    intros [[? earlier]%IH [? ?]%Rmin_Rgt]%Rmin_Rgt. split; [trivial |].
    intros w ?. destruct (Nat.eq_dec w k) as [-> |]; [lra | apply earlier; lia].
  Qed.

  (** Finitely many bumps cover the simplex. *)
  Lemma bumps_cover : exists r centre, all r (fun s => simplex N (centre s)) /\
    forall q, simplex N q -> 0 < sum r (fun s => bump (centre s) q).
  Proof.
    destruct (finite_subcover N (fun p q => 0 < bump p q)) as (centres & forecasts & cover).
    { intros p ?. apply (lipschitz_semicontinuous _ _ (bump_lipschitz p)); auto using bump_at_centre. }
    exists (length centres), (fun s => nth s centres (fun _ => 0)). split; [intros s ?; now apply Forall_nth |].
    intros q (p & (s & inside & <-)%(In_nth _ _ (fun _ => 0)) & positive)%cover.
    apply Rlt_le_trans with (1 := positive), (term_at_most_sum _ (fun s => bump (nth s centres _) q)); trivial.
    intros i _. apply Rmax_l.
  Qed.

  (** The moves at the centres, less [delta] and weighted by the bumps, make a legal move. *)
  Lemma smoothed_is_legal r centre :
    legal N (fun q w => sum r (fun s => bump (centre s) q * (move (centre s) w - delta))).
  Proof.
    intros q forecast. rewrite expected_sum, <- (Rmult_0_l (INR r)), <- sum_constant. apply sum_le. intros s _.
    set (p := centre s). apply Rle_trans with (expected N q (fun w => - delta * bump p q + bump p q * move p w)).
    - apply expected_le; trivial. intros w _. lra.
    - rewrite expected_affine by trivial. destruct (Rmax_l _ _ : 0 <= bump p q) as [positive | <-]; [| lra].
      destruct (bump_support p q positive). nra.
  Qed.

  (** At a forecast [q] that defends against that move, the bumps give a mixture of centres near [q]. *)
  Lemma local_mixture : exists q r u drawn, simplex r u /\
    all r (fun s => simplex N (drawn s) /\ near N radius (drawn s) q) /\
    all N (fun w => expected r u (fun s => move (drawn s) w) <= delta).
  Proof.
    destruct bumps_cover as (r & centre & forecasts & cover).
    destruct (defensive_forecast_exists N _ some (smoothed_is_legal r centre)) as (q & forecast & defensive).
    { intros w _. apply lipschitz_semicontinuous, lipschitz_sum. intros s _. apply lipschitz_times, bump_lipschitz. }
    specialize (cover q forecast). set (mass := sum r _) in cover. pose proof (Rinv_0_lt_compat _ cover).
    pose (u s := / mass * bump (centre s) q). pose (drawn s := if decide (0 < bump (centre s) q) then centre s else q).
    assert (weights : simplex r u).
    { split; [intros s _; apply Rmult_le_pos; [lra | apply Rmax_l] |].
      unfold u. rewrite sum_scale. fold mass. field. lra. }
    exists q, r, u, drawn. split; [trivial | split].
    - intros s ?. unfold drawn. destruct decide as [[]%bump_support |]; split; auto. intros w _. lra.
    - intros w inside. specialize (defensive w inside). cbv beta in defensive.
      enough (excess : expected r u (fun s => - delta + 1 * move (drawn s) w) =
        / mass * sum r (fun s => bump (centre s) q * (move (centre s) w - delta))).
      { rewrite expected_affine in excess by trivial. nra. }
      rewrite <- sum_scale. apply sum_ext. intros s _. unfold u, drawn. destruct decide; [ring |].
      destruct (Rmax_l _ _ : 0 <= bump (centre s) q) as [| <-]; [easy | ring].
  Qed.
End Smoothing.

(** Theorem 2: against any legal move there are at most [N] forecasts, within [diameter] of each other in every
    coordinate, and probabilities [u] of drawing them, with a mean gain of at most [delta] at every outcome. *)
Theorem defensive_mixture_exists N move delta diameter : (0 < N)%nat -> legal N move -> 0 < delta -> 0 < diameter ->
  exists r u drawn, (r <= N)%nat /\ simplex r u /\
    all r (fun s => simplex N (drawn s) /\ all r (fun t => near N diameter (drawn s) (drawn t))) /\
    all N (fun w => expected r u (fun s => move (drawn s) w) <= delta).
Proof.
  intros some fair ? ?.
  destruct (local_mixture N move delta (diameter / 2)) as (q & k & v & many & weights & local & defensive);
    [trivial .. | lra |].
  destruct N as [| n]; [lia |].
  destruct (caratheodory _ n move (fun p => simplex (S n) p /\ near (S n) (diameter / 2) p q) k v many weights local)
    as (r & u & drawn & ? & ? & kept & better).
  exists r, u, drawn. do 2 (split; trivial). split.
  - intros s [? first]%kept. split; [trivial |]. intros t [_ second]%kept w inside.
    destruct (first w inside), (second w inside). lra.
  - intros w ?. eapply Rle_trans; [apply better | apply defensive]; trivial.
Qed.
