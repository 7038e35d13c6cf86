(** What the kernel takes as axioms of the operations that are not polynomial, proved.

    Each is spelt as the kernel's own term is printed, so a difference is a sum with a factor of -1. *)

From Coq Require Import Lra Lia.
From Verify Require Import Formulas Cutting.
Open Scope R_scope.

(** Any two numbers can be compared. *)
Lemma schema_trichotomy a b : a < b \/ b < a \/ a = b.
Proof. lra. Qed.

(** Division undoes multiplication. *)
Lemma schema_div a b : b = 0 \/ a / b * b = a.
Proof. destruct (Req_dec b 0); [now left | right; now field]. Qed.

(** The absolute value is above the number and its opposite. *)
Lemma schema_abs a : a <= absolute a /\ -1 * a <= absolute a.
Proof. unfold absolute, ite. destruct (decide _); lra. Qed.

(** The lesser is below both. *)
Lemma schema_min a b : lesser a b <= a /\ lesser a b <= b.
Proof. unfold lesser, ite. destruct (decide _); lra. Qed.

(** The greater is above both. *)
Lemma schema_max a b : a <= greater a b /\ b <= greater a b.
Proof. unfold greater, ite. destruct (decide _); lra. Qed.

(** A number is less than 1 above its floor. *)
Lemma schema_floor a : floor a <= a /\ a < floor a + 1.
Proof. apply floor_bounds. Qed.

(** No whole number lies strictly between two that are next to each other. *)
Lemma schema_whole a b c : floor a + -1 * floor b <= floor c \/ floor c + 1 <= floor a + -1 * floor b.
Proof.
  unfold floor. rewrite <- mult_IZR, <- !plus_IZR.
  destruct (Z_le_gt_dec (Int_part a + -1 * Int_part b) (Int_part c)); [left | right]; apply IZR_le; lia.
Qed.

(** Cutting moves a number toward zero, by at most one part in 2^127. *)
Lemma schema_cut a :
  let shrunk := a + -1 * (1 / 9223372036854775808 * (1 / 18446744073709551616 * a)) in
  0 <= a /\ (shrunk <= cut a /\ cut a <= a) \/ a < 0 /\ (a <= cut a /\ cut a <= shrunk).
Proof.
  pose proof (cut_loses_little a) as positive. pose proof (cut_loses_little (- a)) as negative.
  rewrite cut_of_opposite in negative.
  let n := eval compute in (2 ^ 127)%Z in change (2 ^ 127)%Z with n in *. cbv zeta. lra.
Qed.

(** The square root is not negative, and squares to its argument. *)
Lemma schema_sqrt a : 0 <= sqrt a /\ (a < 0 \/ sqrt a * sqrt a = a).
Proof. split; [apply sqrt_pos |]. destruct (Rlt_le_dec a 0); auto using sqrt_sqrt. Qed.

(** exp is positive. *)
Lemma schema_exp a : 0 < exp a.
Proof. apply exp_pos. Qed.

(** exp turns sums into products. *)
Lemma schema_exp_sum a b : exp (a + b) = exp a * exp b.
Proof. apply exp_plus. Qed.

(** exp keeps the order. *)
Lemma schema_exp_increasing a b : a < b /\ exp a < exp b \/ b <= a /\ exp b <= exp a.
Proof. pose proof (exp_increasing a b). pose proof (exp_increasing b a). destruct (Req_dec a b) as [-> |]; lra. Qed.

(** exp lies above its tangents. *)
Lemma schema_exp_tangent a b : exp b * (a + -1 * b + 1) <= exp a.
Proof.
  replace (exp a) with (exp b * exp (a - b)) by (rewrite <- exp_plus; f_equal; ring).
  pose proof (exp_pos b). pose proof (exp_ineq1_le (a - b)). nra.
Qed.

(** ln undoes exp. *)
Lemma schema_log_of_exp a : ln (exp a) = a.
Proof. apply ln_exp. Qed.

(** exp undoes ln. *)
Lemma schema_exp_of_log a : a <= 0 \/ exp (ln a) = a.
Proof. pose proof (exp_ln a). lra. Qed.

(** ln turns products into sums. *)
Lemma schema_log_product a b : a <= 0 \/ b <= 0 \/ ln (a * b) = ln a + ln b.
Proof. pose proof (ln_mult a b). lra. Qed.

(** ln keeps the order. *)
Lemma schema_log_increasing a b : a <= 0 \/ b <= 0 \/ a < b /\ ln a < ln b \/ b <= a /\ ln b <= ln a.
Proof. pose proof (ln_increasing a b). pose proof (ln_increasing b a). destruct (Req_dec a b) as [-> |]; lra. Qed.

(** ln lies below its tangents. *)
Lemma schema_log_tangent a b : a <= 0 \/ b <= 0 \/ b * (ln a + -1 * ln b) <= a + -1 * b.
Proof.
  destruct (Rle_lt_dec a 0); [now left | right]. destruct (Rle_lt_dec b 0); [now left | right].
  pose proof (schema_exp_tangent (ln a) (ln b)) as tangent. rewrite !exp_ln in tangent by assumption. lra.
Qed.
