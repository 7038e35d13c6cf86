(** The value of a formula at a point, one operation at a time, between rational bounds.

    Equal bounds give the exact value. Each lemma's last premise is a test on rationals, which Coq computes. *)

From Coq Require Export QArith_base.
From Coq Require Import Lra Lia Bool Qreals RMicromega.
From Verify Require Import Formulas Cutting.
Open Scope R_scope.

(** [a] lies from [low] to [high]. *)
Definition has_bounds (a : R) (low high : Q) : Prop := Q2R low <= a <= Q2R high.

(** The proof of a test that comes out true. *)
Notation test_passes := ltac:(vm_cast_no_check (eq_refl true)) (only parsing).

Local Notation "p <=? q" := (Qle_bool p%Q q%Q).
Local Notation "p <? q" := (negb (Qle_bool q%Q p%Q)).

(** What a test for <= shows. *)
Lemma tested_le p q : p <=? q = true -> Q2R p <= Q2R q.
Proof. intros test. now apply Qle_Rle, Qle_bool_iff. Qed.

(** What a test for < shows. *)
Lemma tested_lt p q : p <? q = true -> Q2R p < Q2R q.
Proof. rewrite negb_true_iff, <- not_true_iff_false, Qle_bool_iff. intros test. now apply Qlt_Rlt, Qnot_le_lt. Qed.

(** A whole number is the same as a rational and as a real. *)
Lemma Q2R_whole n : Q2R (n # 1) = IZR n.
Proof. unfold Q2R. simpl. lra. Qed.

(** Turns the tests among the premises into facts about reals. *)
Ltac read_tests :=
  unfold has_bounds; intros;
  repeat match goal with
  | test : _ && _ = true |- _ => apply andb_prop in test as [? ?]
  | test : _ || _ = true |- _ => apply orb_prop in test as [? | ?]
  | test : _ <=? _ = true |- _ => apply tested_le in test
  | test : _ <? _ = true |- _ => apply tested_lt in test
  end;
  repeat (rewrite Q2R_plus in * || rewrite Q2R_mult in * || rewrite Q2R_opp in * || rewrite Q2R_whole in * ).

(** * Constants, and what bounds say *)

(** A whole number is its own bounds. *)
Lemma bounded_whole n : has_bounds (IZR n) (n # 1) (n # 1).
Proof. read_tests. lra. Qed.

(** So is a fraction. *)
Lemma bounded_fraction n d : has_bounds (IZR n / IZR (Z.pos d)) (n # d) (n # d).
Proof. split; apply Rle_refl. Qed.

(** Equal numbers have the same bounds. *)
Lemma bounded_equal {a b p q} : a = b -> has_bounds b p q -> has_bounds a p q.
Proof. now intros ->. Qed.

(** Numbers with the same exact value are equal. *)
Lemma bounded_exactly {a b p} : has_bounds a p p -> has_bounds b p p -> a = b.
Proof. read_tests. lra. Qed.

(** Bounds, said with real constants. *)
Lemma bounded_between {a low high p q} :
  has_bounds low p p -> has_bounds a p q -> has_bounds high q q -> low <= a <= high.
Proof. read_tests. lra. Qed.

(** The converse. *)
Lemma bounded_by {a low high p q} : has_bounds low p p -> low <= a <= high -> has_bounds high q q -> has_bounds a p q.
Proof. read_tests. lra. Qed.

(** * Arithmetic *)

(** A sum lies between the sums of the bounds. *)
Lemma bounded_add {a b p q r s} low high : has_bounds a p q -> has_bounds b r s ->
  (low <=? p + r) && (q + s <=? high) = true -> has_bounds (a + b) low high.
Proof. read_tests. lra. Qed.

(** Whether the four products of ends are between the bounds. *)
Definition products_fit (p q r s low high : Q) : bool :=
  let fits x := (low <=? x) && (x <=? high) in (fits (p * r) && fits (p * s) && fits (q * r) && fits (q * s))%Q.

(** A multiple of a number lies between the multiples of its bounds. *)
Lemma multiple_between k a p q low high :
  p <= a <= q -> low <= p * k <= high -> low <= q * k <= high -> low <= a * k <= high.
Proof. intros. destruct (Rle_dec 0 k); nra. Qed.

(** A product lies among the products of the bounds. *)
Lemma bounded_mul {a b p q r s} low high : has_bounds a p q -> has_bounds b r s ->
  products_fit p q r s low high = true -> has_bounds (a * b) low high.
Proof.
  unfold products_fit. read_tests. apply (multiple_between b a (Q2R p) (Q2R q)); [assumption | ..].
  all: rewrite Rmult_comm; apply (multiple_between _ b (Q2R r) (Q2R s)); lra.
Qed.

(** Of exact values, one product is enough. *)
Lemma bounded_mul_exactly {a b p r} value : has_bounds a p p -> has_bounds b r r ->
  Qeq_bool (p * r) value = true -> has_bounds (a * b) value value.
Proof.
  intros [] [] product%Qeq_bool_eq%Qeq_eqR. unfold has_bounds. rewrite <- product, Q2R_mult.
  replace a with (Q2R p) by lra. replace b with (Q2R r); lra.
Qed.

(** Away from 0, taking inverses reverses the order. *)
Lemma bounded_inverse {b r s} : has_bounds b r s -> (0 <? r) || (s <? 0) = true -> has_bounds (/ b) (/ s) (/ r).
Proof.
  read_tests; rewrite !Q2R_inv by (intros zero; apply Qeq_eqR in zero; rewrite Q2R_whole in zero; lra).
  - split; apply Rinv_le_contravar; lra.
  - split; apply Ropp_le_cancel; rewrite <- !Rinv_opp; apply Rinv_le_contravar; lra.
Qed.

(** A quotient is a product with an inverse. *)
Lemma bounded_div {a b p q r s} low high : has_bounds a p q -> has_bounds b r s ->
  ((0 <? r) || (s <? 0)) && products_fit p q (/ s) (/ r) low high = true -> has_bounds (a / b) low high.
Proof.
  intros top bottom [sign fit]%andb_prop. exact (bounded_mul low high top (bounded_inverse bottom sign) fit).
Qed.

(** 0 times any number is 0. *)
Lemma bounded_zero_times {a} b : has_bounds a 0 0 -> has_bounds (a * b) 0 0.
Proof. read_tests. replace a with 0; lra. Qed.

(** Any number times 0 is 0. *)
Lemma bounded_times_zero a {b} : has_bounds b 0 0 -> has_bounds (a * b) 0 0.
Proof. rewrite Rmult_comm. apply bounded_zero_times. Qed.

(** 0 over any number is 0. *)
Lemma bounded_zero_over {a} b : has_bounds a 0 0 -> has_bounds (a / b) 0 0.
Proof. apply bounded_zero_times. Qed.

(** Any number over 0 is 0. *)
Lemma bounded_over_zero a {b} : has_bounds b 0 0 -> has_bounds (a / b) 0 0.
Proof. read_tests. replace b with 0 by lra. unfold Rdiv. rewrite Rinv_0. lra. Qed.

(** * Rounding *)

(** A floor lies between the floors of the bounds. *)
Lemma bounded_floor {a p q} m n : has_bounds a p q ->
  ((m # 1) <=? p) && (q <? (n # 1) + 1) = true -> has_bounds (floor a) (m # 1) (n # 1).
Proof. read_tests. split; apply IZR_le; [apply whole_part_greatest | apply whole_part_below]; lra. Qed.

(** Whether all from p to q is cut to the positive value m * 2^e. *)
Definition cut_fits (m e : Z) (value p q : Q) : bool :=
  let unit := Qpower 2 e in
  (2 ^ 127 <=? m)%Z && (m <? 2 ^ 128)%Z && ((m # 1) * unit <=? value) && (value <=? (m # 1) * unit)
  && (value <=? p) && (q <? ((m # 1) + 1) * unit).

(** Bounds that are cut alike give the exact value. *)
Lemma bounded_cut_positive {a p q} m e value : has_bounds a p q ->
  cut_fits m e value p q = true -> has_bounds (cut a) value value.
Proof.
  unfold cut_fits. read_tests. rewrite Q2RpowerRZ, Q2R_whole in * by (left; discriminate).
  rewrite (cut_is m e); [lra | split; [now apply Z.leb_le | now apply Z.ltb_lt] | lra].
Qed.

(** The same below 0. *)
Lemma bounded_cut_negative {a p q} m e value : has_bounds a p q ->
  cut_fits m e (- value) (- q) (- p) = true -> has_bounds (cut a) value value.
Proof.
  intros bounds test. apply (@bounded_cut_positive (- a)) in test; revert bounds test; read_tests.
  - rewrite cut_of_opposite in *. lra.
  - lra.
Qed.

(** Where the bounds do not settle it, cutting is multiplication by a factor just below 1. *)
Lemma bounded_cut {a p q} low high : has_bounds a p q ->
  products_fit p q ((2 ^ 127 - 1) # 2 ^ 127) 1 low high = true -> has_bounds (cut a) low high.
Proof.
  intros bounds test. pose proof (fun b factor => @bounded_mul a b _ _ _ _ _ _ bounds factor test) as scaled.
  pose proof (cut_loses_little a) as positive. pose proof (cut_loses_little (- a)) as negative.
  rewrite cut_of_opposite in negative. clear test.
  let n := eval compute in (2 ^ 127)%Z in change (2 ^ 127)%Z with n in positive, negative.
  let x := eval compute in ((2 ^ 127 - 1) # 2 ^ 127) in change ((2 ^ 127 - 1) # 2 ^ 127) with x in scaled;
    pose proof (scaled (Q2R x)) as least.
  specialize (scaled 1). unfold has_bounds, Q2R in *. cbn [Qnum Qden] in *. lra.
Qed.

(** * Roots, exp and ln *)

(** Bounds on a root are tested by squaring them. *)
Lemma bounded_sqrt {a p q} low high : has_bounds a p q ->
  ((low <=? 0) || (low * low <=? p)) && (0 <=? high) && (q <=? high * high) = true -> has_bounds (sqrt a) low high.
Proof.
  pose proof (sqrt_pos a). destruct (Rle_dec 0 a) as [sign | sign].
  - apply sqrt_sqrt in sign. read_tests; nra.
  - rewrite sqrt_neg_0 by lra. read_tests; nra.
Qed.

(** exp rises, so its values at the bounds are enough. *)
Lemma bounded_exp {a p q low high} : has_bounds a p q ->
  Q2R low <= exp (Q2R p) -> exp (Q2R q) <= Q2R high -> has_bounds (exp a) low high.
Proof.
  intros [below above] ? ?. split.
  - destruct below as [less%exp_increasing | <-]; lra.
  - destruct above as [less%exp_increasing | ->]; lra.
Qed.

(** exp 0 is exactly 1. *)
Lemma bounded_exp_of_zero {a} : has_bounds a 0 0 -> has_bounds (exp a) 1 1.
Proof. read_tests. replace a with 0 by lra. rewrite exp_0. lra. Qed.

(** ln rises above 0, so its values at the bounds are enough. *)
Lemma bounded_ln {a p q low high} : has_bounds a p q ->
  Q2R low <= ln (Q2R p) -> ln (Q2R q) <= Q2R high -> 0 <? p = true -> has_bounds (ln a) low high.
Proof.
  intros [below above]. read_tests. split.
  - destruct below as [less%ln_increasing | <-]; lra.
  - destruct above as [less%ln_increasing | ->]; lra.
Qed.

(** ln 1 is exactly 0. *)
Lemma bounded_ln_of_one {a} : has_bounds a 1 1 -> has_bounds (ln a) 0 0.
Proof. read_tests. replace a with 1 by lra. rewrite ln_1. lra. Qed.

(** Outside its domain, ln is 0. *)
Lemma bounded_ln_outside {a p q} : has_bounds a p q -> q <=? 0 = true -> has_bounds (ln a) 0 0.
Proof. read_tests. unfold ln. destruct (Rlt_dec 0 a); [exfalso |]; lra. Qed.

(** * Conditions *)

(** Bounds that at most touch put the numbers in order. *)
Lemma bounds_le {a b p q r s} : has_bounds a p q -> has_bounds b r s -> q <=? r = true -> a <= b.
Proof. read_tests. lra. Qed.

(** Bounds that are apart put them in strict order. *)
Lemma bounds_lt {a b p q r s} : has_bounds a p q -> has_bounds b r s -> q <? r = true -> a < b.
Proof. read_tests. lra. Qed.

(** Neither of two equal numbers is less. *)
Lemma equal_not_less {a b : R} : a = b -> ~ a < b.
Proof. lra. Qed.

(** A true condition picks the first branch. *)
Lemma branch_taken {P : Prop} a b : P -> ite P a b = a.
Proof. unfold ite. destruct (decide P); tauto. Qed.

(** A false one picks the second. *)
Lemma branch_not_taken {P : Prop} a b : ~ P -> ite P a b = b.
Proof. unfold ite. destruct (decide P); tauto. Qed.

(** Where the condition is not settled, the bounds hold both branches. *)
Lemma bounded_either {a b p q r s} P low high : has_bounds a p q -> has_bounds b r s ->
  (low <=? p) && (low <=? r) && (q <=? high) && (s <=? high) = true -> has_bounds (ite P a b) low high.
Proof. read_tests. unfold ite. destruct (decide P); lra. Qed.

(** The denial of a true condition is false. *)
Lemma not_refuted {P : Prop} : P -> ~ ~ P.
Proof. tauto. Qed.

(** A conjunction is false if its first part is. *)
Lemma first_fails {P : Prop} (Q : Prop) : ~ P -> ~ (P /\ Q).
Proof. tauto. Qed.

(** Or if its second part is. *)
Lemma second_fails (P : Prop) {Q : Prop} : ~ Q -> ~ (P /\ Q).
Proof. tauto. Qed.

(** A disjunction is false if both parts are. *)
Lemma both_fail {P Q : Prop} : ~ P -> ~ Q -> ~ (P \/ Q).
Proof. tauto. Qed.
