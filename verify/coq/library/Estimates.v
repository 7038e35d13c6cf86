(** What is known of a real number: its exact rational value, or an interval that holds it.

    The intervals are those of Coq Interval, over Coq's own integers, so they need no axiom on machine arithmetic. *)

From Coq Require Import Reals QArith Qreals Qround Lra Lia.
From Interval Require Import Xreal Basic Interval Specific_ops Specific_stdz Float_full.
From Verify Require Import Formulas Cutting.
Open Scope R_scope.

Module Floats := SpecificFloat StdZRadix2.
Module I := FloatIntervalFull Floats.

Inductive estimate := Exactly (q : Q) | Within (i : I.type).

Definition encloses (i : I.type) (r : R) : Prop := contains (I.convert i) (Xreal r).
Definition estimates (e : estimate) (r : R) : Prop :=
  match e with Exactly q => r = Q2R q | Within i => encloses i r end.

(** A whole number is the same as a rational and as a real. *)
Lemma whole_value n : Q2R (n # 1) = IZR n.
Proof. unfold Q2R; simpl; lra. Qed.

(** Where Coq Interval finds an operation undefined, its result holds every number. *)
Lemma undefined_encloses i r : contains (I.convert i) Xnan -> encloses i r.
Proof. unfold encloses. now destruct (I.convert i). Qed.

Lemma quotient_encloses bits i j a b : encloses i a -> encloses j b -> encloses (I.div bits i j) (a / b).
Proof.
  intros A B. generalize (I.div_correct bits _ _ _ _ A B). simpl. unfold Xdiv'.
  destruct (is_zero b); auto using undefined_encloses.
Qed.

(** Each operation on estimates comes with the lemma that it estimates the operation on reals. *)
Section AtOnePrecision.
Variable bits : Floats.precision.

Definition interval_of (e : estimate) : I.type :=
  match e with Exactly q => I.div bits (I.fromZ bits (Qnum q)) (I.fromZ bits (Zpos (Qden q))) | Within i => i end.

Lemma interval_of_sound e r : estimates e r -> encloses (interval_of e) r.
Proof. destruct e; trivial. intros ->. apply quotient_encloses; apply I.fromZ_correct. Qed.

(** Whether it is exactly that whole number. *)
Definition is (n : Z) (e : estimate) : bool := match e with Exactly q => Qeq_bool q (n # 1) | _ => false end.

Lemma is_sound n e r : is n e = true -> estimates e r -> r = IZR n.
Proof. destruct e; [| easy]. intros equal%Qeq_bool_eq%Qeq_eqR ->. now rewrite <- whole_value. Qed.

Lemma whole_sound n : estimates (Exactly (n # 1)) (IZR n).
Proof. symmetry. apply whole_value. Qed.

Definition sum_of (a b : estimate) : estimate :=
  match a, b with
  | Exactly p, Exactly q => Exactly (Qred (p + q))
  | _, _ => Within (I.add bits (interval_of a) (interval_of b))
  end.

Lemma sum_of_sound a b x y : estimates a x -> estimates b y -> estimates (sum_of a b) (x + y).
Proof.
  intros A B. pose proof (I.add_correct bits _ _ _ _ (interval_of_sound _ _ A) (interval_of_sound _ _ B)).
  destruct a, b; trivial. cbn [sum_of estimates] in *. rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus. congruence.
Qed.

Definition product_of (a b : estimate) : estimate :=
  if is 0 a then a else if is 0 b then b else
  match a, b with
  | Exactly p, Exactly q => Exactly (Qred (p * q))
  | _, _ => Within (I.mul bits (interval_of a) (interval_of b))
  end.

Lemma product_of_sound a b x y : estimates a x -> estimates b y -> estimates (product_of a b) (x * y).
Proof.
  intros A B. unfold product_of.
  destruct (is 0 a) eqn:a_zero. { pose proof (is_sound _ _ _ a_zero A) as ->. now rewrite Rmult_0_l. }
  destruct (is 0 b) eqn:b_zero. { pose proof (is_sound _ _ _ b_zero B) as ->. now rewrite Rmult_0_r. }
  pose proof (I.mul_correct bits _ _ _ _ (interval_of_sound _ _ A) (interval_of_sound _ _ B)).
  destruct a, b; trivial. cbn [estimates] in *. rewrite (Qeq_eqR _ _ (Qred_correct _)), Q2R_mult. congruence.
Qed.

Definition inverse_of (a : estimate) : estimate :=
  match a with Exactly q => Exactly (/ q) | Within i => Within (I.div bits (I.fromZ bits 1) i) end.

Lemma inverse_of_sound a x : estimates a x -> estimates (inverse_of a) (/ x).
Proof.
  destruct a as [q | i]; cbn [inverse_of estimates]; intros A.
  - subst. destruct (Qeq_dec q 0) as [zero | nonzero]; [| now rewrite Q2R_inv].
    rewrite (Qeq_eqR _ _ (Qinv_comp _ _ zero)), (Qeq_eqR _ _ zero). change (/ 0)%Q with 0%Q.
    rewrite whole_value. apply Rinv_0.
  - rewrite <- (Rmult_1_l (/ x)). apply quotient_encloses; [apply I.fromZ_correct | trivial].
Qed.

(** [Xund] if the estimate does not settle it. *)
Definition sign_of (a : estimate) : Xcomparison :=
  match a with
  | Exactly q => match (q ?= 0)%Q with Lt => Xlt | Eq => Xeq | Gt => Xgt end
  | Within i => I.sign_strict i
  end.

Lemma sign_of_sound a x :
  estimates a x -> match sign_of a with Xlt => x < 0 | Xeq => x = 0 | Xgt => 0 < x | Xund => True end.
Proof.
  destruct a as [q | i]; cbn [sign_of estimates]; intros A.
  - rewrite A, <- (whole_value 0). destruct (Qcompare_spec q 0); auto using Qeq_eqR, Qlt_Rlt.
  - pose proof (I.sign_strict_correct i) as sign.
    destruct (I.sign_strict i); trivial; specialize (sign _ A); [now injection sign | apply sign ..].
Qed.

Definition exp_of (a : estimate) : estimate := if is 0 a then Exactly 1 else Within (I.exp bits (interval_of a)).

Lemma exp_of_sound a x : estimates a x -> estimates (exp_of a) (exp x).
Proof.
  intros A. unfold exp_of. destruct (is 0 a) eqn:zero.
  - rewrite (is_sound _ _ _ zero A), exp_0. apply whole_sound.
  - exact (I.exp_correct bits _ _ (interval_of_sound _ _ A)).
Qed.

Definition log_of (a : estimate) : estimate :=
  match sign_of a with
  | Xlt | Xeq => Exactly 0
  | _ => if is 1 a then Exactly 0 else Within (I.ln bits (interval_of a))
  end.

Lemma log_of_sound a x : estimates a x -> estimates (log_of a) (ln x).
Proof.
  intros A. assert (outside : x <= 0 -> estimates (Exactly 0) (ln x)).
  { intro. unfold ln. destruct (Rlt_dec 0 x); [exfalso; lra | apply whole_sound]. }
  assert (estimates (if is 1 a then Exactly 0 else Within (I.ln bits (interval_of a))) (ln x)).
  { destruct (is 1 a) eqn:one.
    - rewrite (is_sound _ _ _ one A), ln_1. apply whole_sound.
    - generalize (I.ln_correct bits _ _ (interval_of_sound _ _ A)). cbn [Xbind estimates]. unfold Xln'.
      destruct (is_positive x); auto using undefined_encloses. }
  generalize (sign_of_sound _ _ A). unfold log_of. destruct (sign_of a); auto with real.
Qed.

Definition sqrt_of (a : estimate) : estimate :=
  match sign_of a, a with
  | Xlt, _ => Exactly 0
  | _, Exactly q =>
      let root := Z.sqrt (Qnum q * Zpos (Qden q)) # Qden q in
      if Qeq_bool (root * root) q then Exactly (Qred root) else Within (I.sqrt bits (interval_of a))
  | _, Within i => Within (I.sqrt bits i)
  end.

Lemma sqrt_of_sound a x : estimates a x -> estimates (sqrt_of a) (sqrt x).
Proof.
  intros A. pose proof (I.sqrt_correct bits _ _ (interval_of_sound _ _ A)) as enclosed.
  generalize (sign_of_sound _ _ A). unfold sqrt_of. destruct (sign_of a); intros sign.
  2: { rewrite sqrt_neg_0 by lra. apply whole_sound. }
  all: destruct a as [q | i]; trivial; destruct (Qeq_bool _ q) eqn:square; trivial.
  all: apply Qeq_bool_eq, Qeq_eqR in square; cbn [estimates] in *.
  all: rewrite (Qeq_eqR _ _ (Qred_correct _)), A, <- square, Q2R_mult; apply sqrt_square.
  all: apply Rle_mult_inv_pos; [apply IZR_le, Z.sqrt_nonneg | now apply IZR_lt].
Qed.

Definition floor_of (a : estimate) : estimate :=
  match a with Exactly q => Exactly (Qfloor q # 1) | Within i => Within (I.nearbyint rnd_DN i) end.

Lemma floor_of_sound a x : estimates a x -> estimates (floor_of a) (floor x).
Proof.
  destruct a as [q | i]; cbn [floor_of estimates]; intros A; [| exact (I.nearbyint_correct rnd_DN _ _ A)].
  rewrite A, whole_value. apply (f_equal IZR), Raux.Zfloor_imp. rewrite <- !whole_value.
  split; [apply Qle_Rle, Qfloor_le | apply Qlt_Rlt, Qlt_floor].
Qed.

(** An interval that holds both, and all that lies between them. *)
Definition either (a b : estimate) : estimate := Within (I.join (interval_of a) (interval_of b)).

Lemma either_sound a b x : estimates a x \/ estimates b x -> estimates (either a b) x.
Proof. intros [H%interval_of_sound | H%interval_of_sound]; apply I.join_correct; auto. Qed.

Lemma between_sound low high x : Q2R low <= x <= Q2R high -> estimates (either (Exactly low) (Exactly high)) x.
Proof.
  apply (contains_connected (I.convert _) (Q2R low) (Q2R high));
    apply (either_sound (Exactly low) (Exactly high)); [left | right]; reflexivity.
Qed.

(** Rounding moves a number toward 0, by at most one part in 2 ^ 127. *)
Definition cut_of (a : estimate) : estimate := either a (product_of a (Exactly (1 - (1 # 2 ^ 127)))).

Lemma cut_of_sound a x : estimates a x -> estimates (cut_of a) (cut x).
Proof.
  intros A. set (shrunk := x * Q2R (1 - (1 # 2 ^ 127))).
  assert (near : estimates (cut_of a) x) by (apply either_sound; now left).
  assert (far : estimates (cut_of a) shrunk) by (apply either_sound; right; now apply product_of_sound).
  assert (loss : shrunk = x - x / IZR (2 ^ 127)).
  { unfold shrunk. rewrite Q2R_minus, whole_value. unfold Q2R. cbn [Qnum Qden].
    change (Zpos (2 ^ 127)) with (2 ^ 127)%Z. unfold Rdiv. ring. }
  destruct (Rle_or_lt 0 x) as [sign%cut_loses_little | sign].
  - apply (contains_connected _ _ _ far near). lra.
  - apply (contains_connected _ _ _ near far).
    generalize (cut_loses_little (- x)). rewrite cut_of_opposite. unfold Rdiv in *. lra.
Qed.
End AtOnePrecision.
