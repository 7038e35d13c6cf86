(** What [floor] and [cut] do to a number. *)

From Coq Require Import Lra Lia.
From Verify Require Import Formulas.
Open Scope R_scope.

(** A number is less than 1 above its floor. *)
Lemma floor_bounds a : floor a <= a < floor a + 1.
Proof. unfold floor. destruct (base_Int_part a). lra. Qed.

(** The whole part is the greatest whole number that is not above. *)
Lemma whole_part_greatest n a : IZR n <= a -> (n <= Int_part a)%Z.
Proof.
  intros below. apply Z.lt_succ_r, lt_IZR. rewrite succ_IZR.
  pose proof (floor_bounds a). unfold floor in *. lra.
Qed.

(** A number below a whole number has a smaller whole part. *)
Lemma whole_part_below n a : a < IZR n + 1 -> (Int_part a <= n)%Z.
Proof.
  intros above. apply Z.lt_succ_r, lt_IZR. rewrite succ_IZR.
  pose proof (floor_bounds a). unfold floor in *. lra.
Qed.

(** Those bounds determine the whole part. *)
Lemma whole_part_is n a : IZR n <= a < IZR n + 1 -> Int_part a = n.
Proof. intros [below above]. apply Z.le_antisymm; auto using whole_part_greatest, whole_part_below. Qed.

(** The binary exponent of a positive number, as [cut] finds it. *)
Definition binary_exponent (a : R) : Z := Int_part (ln a / ln 2).

(** It is the exponent of the power of 2 at or just below the number. *)
Lemma binary_exponent_bounds a : 0 < a -> powerRZ 2 (binary_exponent a) <= a < powerRZ 2 (binary_exponent a + 1).
Proof.
  intros positive. pose proof ln_lt_2. destruct (floor_bounds (ln a / ln 2)) as [below above].
  assert (as_power : Rpower 2 (ln a / ln 2) = a).
  { unfold Rpower. replace (ln a / ln 2 * ln 2) with (ln a) by (field; lra). now apply exp_ln. }
  rewrite !powerRZ_Rpower, plus_IZR by lra. split.
  - rewrite <- as_power at 2. apply Rle_Rpower; [lra | exact below].
  - rewrite <- as_power at 1. apply Rpower_lt; [lra | exact above].
Qed.

(** Powers of 2 are in the order of their exponents. *)
Lemma exponents_in_order m n : powerRZ 2 m < powerRZ 2 n -> (m < n)%Z.
Proof.
  rewrite !powerRZ_Rpower by lra. intros less. apply Z.nle_gt. intros reversed.
  apply IZR_le, (Rle_Rpower 2) in reversed; lra.
Qed.

(** A power of 2, in units of a smaller one. *)
Lemma power_in_units n e : powerRZ 2 (Z.pos n + e) = IZR (2 ^ Z.pos n) * powerRZ 2 e.
Proof. rewrite powerRZ_add by lra. now rewrite <- Zpower_pos_powerRZ. Qed.

(** A number that is not negative is cut down to a whole number of units. *)
Lemma cut_in_units a :
  0 <= a -> let unit := powerRZ 2 (binary_exponent a - 127) in cut a = floor (a / unit) * unit.
Proof.
  intros sign. unfold cut, ite, binary_exponent. rewrite Rabs_pos_eq by exact sign.
  destruct (decide (a < 0)); cbv zeta; lra.
Qed.

(** Zero stays. *)
Lemma cut_of_zero : cut 0 = 0.
Proof. rewrite cut_in_units by lra. unfold floor. rewrite (whole_part_is 0); lra. Qed.

(** Cutting keeps the sign. *)
Lemma cut_of_opposite a : cut (- a) = - cut a.
Proof.
  destruct (Req_dec a 0) as [-> | other]; [rewrite Ropp_0, cut_of_zero; lra |].
  unfold cut, ite. rewrite Rabs_Ropp. destruct (decide (- a < 0)), (decide (a < 0)); lra.
Qed.

(** Cutting loses at most one part in 2^127. *)
Lemma cut_loses_little a : 0 <= a -> a - a / IZR (2 ^ 127) <= cut a <= a.
Proof.
  intros [positive | <-]; [| rewrite cut_of_zero; lra].
  destruct (binary_exponent_bounds a positive) as [large _].
  replace (binary_exponent a) with (127 + (binary_exponent a - 127))%Z in large by lia.
  rewrite power_in_units in large. rewrite cut_in_units by lra.
  set (unit := powerRZ 2 _) in *. assert (0 < unit) by (apply powerRZ_lt; lra).
  pose proof (floor_bounds (a / unit)). assert (a / unit * unit = a) by (field; lra).
  assert (a - unit <= floor (a / unit) * unit <= a) by nra.
  let n := eval compute in (2 ^ 127)%Z in change (2 ^ 127)%Z with n in *. lra.
Qed.

(** From one number of 128 bits up to the next, all are cut to the first. *)
Lemma cut_is m e a :
  (2 ^ 127 <= m < 2 ^ 128)%Z -> IZR m * powerRZ 2 e <= a < (IZR m + 1) * powerRZ 2 e -> cut a = IZR m * powerRZ 2 e.
Proof.
  intros [long short] between. assert (0 < powerRZ 2 e) by (apply powerRZ_lt; lra).
  apply IZR_le in long. apply Z.le_succ_l, IZR_le in short. rewrite succ_IZR in short.
  assert (powerRZ 2 (127 + e) <= a < powerRZ 2 (128 + e)) by (rewrite !power_in_units; nra).
  assert (positive : 0 < a) by (pose proof (powerRZ_lt 2 (127 + e)); lra).
  pose proof (binary_exponent_bounds a positive).
  assert (127 + e < binary_exponent a + 1)%Z by (apply exponents_in_order; lra).
  assert (binary_exponent a < 128 + e)%Z by (apply exponents_in_order; lra).
  rewrite cut_in_units by lra. replace (binary_exponent a - 127)%Z with e by lia.
  unfold floor. rewrite (whole_part_is m); [reflexivity |].
  assert (a / powerRZ 2 e * powerRZ 2 e = a) by (field; lra). nra.
Qed.
