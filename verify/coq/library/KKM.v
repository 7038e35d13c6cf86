(** The lemma of Knaster, Kuratowski and Mazurkiewicz, from Sperner's lemma and compactness. *)

From Coq Require Import Lia Lra.
From Verify Require Import Formulas Sums FiniteSums Simplex Compactness Cochains Sperner.

Section Grid.
  (** The points of the cube [0, m]^n stand for forecasts on [n + 1] outcomes. *)
  Variables m n : nat.
  Hypothesis not_flat : 0 < INR m.

  Let height (x : point) := sum n (fun i => INR (x i)).
  Let mass x := Rmax (INR m) (height x).
  Let share x w := match w with O => mass x - height x | S i => INR (x i) end.

  (** Outcome [i + 1] weighs coordinate [i], and outcome 0 weighs what those lack of [m]. *)
  Definition forecast_at (x : point) (w : nat) : R := / mass x * share x w.

  (** The whole weight is at least [m], and at least that of the coordinates. *)
  Lemma mass_large x : INR m <= mass x /\ height x <= mass x.
  Proof. split; [apply Rmax_l | apply Rmax_r]. Qed.

  (** That is a forecast. *)
  Lemma forecast_at_simplex x : simplex (S n) (forecast_at x).
  Proof.
    destruct (mass_large x). unfold forecast_at. split.
    - intros w _. apply Rmult_le_pos; [left; apply Rinv_0_lt_compat; lra |].
      destruct w; [simpl; lra | apply pos_INR].
    - rewrite sum_scale, sum_first. simpl. fold (height x). field. lra.
  Qed.

  (** Labelling each point with an outcome that its forecast thinks possible meets Sperner's conditions. *)
  Lemma possible_is_proper label : (forall x, (label x <= n)%nat /\ 0 < forecast_at x (label x)) -> proper m n label.
  Proof.
    intros labelled x. destruct (labelled x) as [low possible]. split; [trivial |]. unfold forecast_at in possible.
    intros i inside. split; intros face equal; rewrite equal in possible; simpl in possible.
    - rewrite face in possible. simpl in possible. lra.
    - assert (INR m <= height x).
      { rewrite <- face. apply (term_at_most_sum n (fun i => INR (x i))); [intros j _; apply pos_INR | trivial]. }
      unfold mass in possible. rewrite Rmax_right in possible; lra.
  Qed.

  (** The forecasts of one unit cube are close together. *)
  Lemma cell_is_small z x : in_cell n z x -> near (S n) (2 * INR n / INR m) (forecast_at x) (forecast_at z).
  Proof.
    intros cell w inside.
    assert (steps : all n (fun i => - (1) <= INR (x i) - INR (z i) <= 1)).
    { intros i within. destruct (cell i within) as [low%le_INR high%le_INR]. rewrite S_INR in high. lra. }
    pose proof (sum_close _ _ _ _ steps) as heights. fold (height x) (height z) in heights.
    assert (masses : - INR n <= mass x - mass z <= INR n) by (unfold mass, Rmax; repeat destruct Rle_dec; lra).
    assert (shares : - INR n <= share x w - share z w <= INR n).
    { destruct w as [| i]; simpl; [unfold mass, Rmax; repeat destruct Rle_dec; lra |].
      destruct (steps i); [lia |]. assert (INR 1 <= INR n) by (apply le_INR; lia). simpl in *. lra. }
    destruct (mass_large x), (mass_large z), (simplex_range _ _ (forecast_at_simplex z) w inside).
    set (gap := forecast_at x w - forecast_at z w). set (e := 2 * INR n / INR m).
    assert (gap * mass x = share x w - share z w - forecast_at z w * (mass x - mass z)).
    { unfold gap, forecast_at. field. lra. }
    assert (- 2 * INR n <= gap * mass x <= 2 * INR n) by (split; nra).
    assert (e * INR m = 2 * INR n) by (unfold e; field; lra).
    assert (0 <= e) by nra. assert (2 * INR n <= e * mass x) by nra.
    split; apply Rmult_le_reg_r with (mass x); lra.
  Qed.
End Grid.

(** The last of 0, ..., n that satisfies [P]. *)
Fixpoint last_with (P : nat -> Prop) (n : nat) : nat :=
  match n with O => O | S k => if decide (P n) then n else last_with P k end.

(** It satisfies [P] if any of them does. *)
Lemma last_with_holds (P : nat -> Prop) w n : (w <= n)%nat -> P w -> (last_with P n <= n)%nat /\ P (last_with P n).
Proof.
  intros inside holds. induction n as [| n IH]; simpl; [inversion inside; subst; auto |].
  destruct decide; [auto |]. destruct IH; [inversion inside; subst; tauto | auto].
Qed.

(** The set [F] of forecasts holds its limits. *)
Definition is_closed (N : nat) (F : (nat -> R) -> Prop) : Prop :=
  forall p, simplex N p -> (forall e, 0 < e -> exists q, simplex N q /\ near N e q p /\ F q) -> F p.

Section Cover.
  (** Each forecast lies in the set [F w] of some outcome [w] that it thinks possible. *)
  Variables (n : nat) (F : nat -> (nat -> R) -> Prop).
  Hypothesis cover : forall p, simplex (S n) p -> exists w, (w < S n)%nat /\ 0 < p w /\ F w p.

  Let near_all e p := all (S n) (fun w => exists q, simplex (S n) q /\ near (S n) e q p /\ F w q).

  (** Some forecast is close to all the sets. *)
  Lemma almost_common e : 0 < e -> exists p, simplex (S n) p /\ near_all e p.
  Proof.
    intros positive. pose proof (pos_INR n). destruct (small_enough (2 * INR n) e) as (d & small & ?); [lra .. |].
    destruct (archimed_cor1 d small) as (m & fine & not_flat%lt_0_INR).
    pose (fits x w := 0 < forecast_at m n x w /\ F w (forecast_at m n x)). pose (label x := last_with (fits x) n).
    assert (labelled : forall x, (label x <= n)%nat /\ fits x (label x)).
    { intros x. destruct (cover _ (forecast_at_simplex m n not_flat x)) as (w & ? & ?).
      apply last_with_holds with w; [lia | trivial]. }
    destruct (sperner m n label) as [corner every_label].
    { apply possible_is_proper. intros x. split; apply labelled. }
    exists (forecast_at m n corner). split; [now apply forecast_at_simplex |].
    intros w inside. destruct (every_label w inside) as (x & cell & <-).
    exists (forecast_at m n x). split; [now apply forecast_at_simplex | split; [| apply labelled]].
    apply near_widens with (2 := cell_is_small m n not_flat _ _ cell). nra.
  Qed.

  (** If the sets are closed, some forecast lies in them all. *)
  Theorem kkm : all (S n) (fun w => is_closed (S n) (F w)) -> exists p, simplex (S n) p /\ all (S n) (fun w => F w p).
  Proof.
    intros closed.
    destruct (simplex_compact (S n) R (Rlt 0) near_all 1 Rlt_0_1) as (c & forecast & limit); [| exact almost_common |].
    { intros d e ? ?. exists (Rmin d e). split; [now apply Rmin_pos |]. intros p close.
      split; intros w inside; destruct (close w inside) as (q & ? & ? & ?); eauto 6 using near_widens, Rmin_l, Rmin_r. }
    exists c. split; [trivial |]. intros w inside. apply closed; trivial. intros e ?.
    destruct (limit (e / 2) (e / 2)) as (p & _ & close & first); [lra .. |].
    destruct (close w inside) as (q & ? & second & ?).
    exists q. split; [| split]; trivial. intros v within. destruct (first v within), (second v within). lra.
  Qed.
End Cover.
