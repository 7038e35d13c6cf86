(** The rewrite rule: a number as a ratio of polynomials in atoms, by the laws of fractions, exp and ln.

    Whether two polynomials are the same is computed, by the normal form that Coq's own [lra] uses. *)

From Coq Require Export QArith_base.
From Coq Require Import Lra List Bool Qreals OrderedRing EnvRing RingMicromega RMicromega.
From Verify Require Import Formulas.
Open Scope R_scope.

(** Polynomials with rational coefficients. Atoms are numbered from 1. *)
Definition expression := PExpr Q.
Definition Constant (c : Q) : expression := PEc c.
Definition Atom (i : positive) : expression := PEX i.
Definition Plus (p q : expression) : expression := PEadd p q.
Definition Times (p q : expression) : expression := PEmul p q.
Definition Raised (p : expression) (n : positive) : expression := PEpow p (N.pos n).
Notation One := (Constant 1).

(** The polynomial's value, given those of the atoms. *)
Definition value_of (atoms : list R) (p : expression) : R :=
  eval_pexpr Rplus Rmult Rminus Ropp Q2R N.to_nat pow (fun i => nth (pred (Pos.to_nat i)) atoms 0) p.

(** Whether two polynomials are the same once they are multiplied out. *)
Definition identical (p q : expression) : bool :=
  let normal := norm 0%Q 1%Q Qplus Qmult Qminus Qopp Qeq_bool in Peq Qeq_bool (normal p) (normal q).

(** The proof of a test that comes out true. *)
Notation by_computing := ltac:(vm_cast_no_check (eq_refl true)) (only parsing).

(** Identical polynomials have the same value. *)
Lemma identical_values atoms p q : identical p q = true -> value_of atoms p = value_of atoms q.
Proof.
  intros test. unfold value_of. rewrite !(eval_pol_norm Rsor QSORaddon).
  exact (Peq_ok (SORsetoid Rsor) (Rops_wd Rsor) (SORrm QSORaddon) _ _ test _).
Qed.

(** [a] is [top / bottom], and the bottom is not 0. *)
Definition has_form (atoms : list R) (a : R) (top bottom : expression) : Prop :=
  value_of atoms bottom <> 0 /\ a = value_of atoms top / value_of atoms bottom.

Section Laws.
Context {atoms : list R}.
Local Notation value := (value_of atoms).
Local Notation form := (has_form atoms).

(** The value of a sum. *)
Lemma value_plus p q : value (Plus p q) = value p + value q.
Proof. reflexivity. Qed.

(** The value of a product. *)
Lemma value_times p q : value (Times p q) = value p * value q.
Proof. reflexivity. Qed.

(** The value of a whole number. *)
Lemma value_whole n : value (Constant (n # 1)) = IZR n.
Proof. change (IZR n * / 1 = IZR n). lra. Qed.

Local Ltac expand := unfold has_form in *; rewrite ?value_plus, ?value_times, ?value_whole in *.

(** * Fractions *)

(** A polynomial is itself over 1. *)
Lemma form_polynomial p : form (value p) p One.
Proof. expand. lra. Qed.

(** So is a whole number. *)
Lemma form_whole n : form (IZR n) (Constant (n # 1)) One.
Proof. expand. lra. Qed.

(** So is a rational. *)
Lemma form_fraction n d : form (IZR n / IZR (Z.pos d)) (Constant (n # d)) One.
Proof. exact (form_polynomial (Constant (n # d))). Qed.

(** Any polynomial over a bottom that is known not to be 0. *)
Lemma form_over {a p q} top : form a p q -> form (value top / value q) top q.
Proof. now intros []. Qed.

(** A sum of polynomials keeps the bottom 1. *)
Lemma form_add_polynomials {a b p r} : form a p One -> form b r One -> form (a + b) (Plus p r) One.
Proof. expand. lra. Qed.

(** So does a product. *)
Lemma form_mul_polynomials {a b p r} : form a p One -> form b r One -> form (a * b) (Times p r) One.
Proof. intros [_ ->] [_ ->]. expand. lra. Qed.

(** Fractions are added over the product of their bottoms. *)
Lemma form_add {a b p q r s} : form a p q -> form b r s -> form (a + b) (Plus (Times p s) (Times r q)) (Times q s).
Proof. intros [? ->] [? ->]. expand. split; [now apply Rmult_integral_contrapositive | now field]. Qed.

(** Tops and bottoms are multiplied. *)
Lemma form_mul {a b p q r s} : form a p q -> form b r s -> form (a * b) (Times p r) (Times q s).
Proof. intros [? ->] [? ->]. expand. split; [now apply Rmult_integral_contrapositive | now field]. Qed.

(** Division by a fraction that is not 0 turns it over. *)
Lemma form_div {a b p q r s} : form a p q -> form b r s -> b <> 0 -> form (a / b) (Times p s) (Times q r).
Proof.
  intros [? ->] [? ->] nonzero. assert (value r <> 0) by (contradict nonzero; rewrite nonzero; lra).
  expand. split; [now apply Rmult_integral_contrapositive | now field].
Qed.

(** A common factor cancels. *)
Lemma form_reduced {a p q} top bottom common : form a p q ->
  identical p (Times common top) && identical q (Times common bottom) = true -> form a top bottom.
Proof.
  intros [nonzero ->] [above%(identical_values atoms) below%(identical_values atoms)]%andb_prop.
  rewrite above, below in *. expand. apply Rmult_neq_0_reg in nonzero. split; [easy | now field].
Qed.

(** Numbers of the same form are equal. *)
Lemma forms_agree {a b p q r s} : form a p q -> form b r s -> identical p r && identical q s = true -> a = b.
Proof. intros [_ ->] [_ ->] [->%(identical_values atoms) ->%(identical_values atoms)]%andb_prop. reflexivity. Qed.

(** A function has the same form at equal numbers. *)
Lemma form_of_equal (f : R -> R) {a b p q} : a = b -> form (f b) p q -> form (f a) p q.
Proof. now intros ->. Qed.

(** * Signs *)

(** A positive rational is a positive polynomial. *)
Lemma positive_constant n d : 0 < value (Constant (Z.pos n # d)).
Proof. apply Rdiv_lt_0_compat; now apply IZR_lt. Qed.

(** So is a product of two. *)
Lemma positive_times {p q} : 0 < value p -> 0 < value q -> 0 < value (Times p q).
Proof. apply Rmult_lt_0_compat. Qed.

(** So is a power of one. *)
Lemma positive_power {p} n : 0 < value p -> 0 < value (Raised p n).
Proof. apply pow_lt. Qed.

(** So is the form of a positive number, if its bottom is 1. *)
Lemma positive_polynomial {a p} : form a p One -> 0 < a -> 0 < value p.
Proof. expand. lra. Qed.

(** A ratio of two positive polynomials is positive. *)
Lemma form_positive {a p q r s} : form a p q -> 0 < value r -> 0 < value s ->
  identical (Times p s) (Times r q) = true -> 0 < a.
Proof.
  intros [? ->] ? ? cross%(identical_values atoms). expand.
  replace (value p) with (value r * value q / value s) by (rewrite <- cross; field; lra).
  replace (_ / value q) with (value r / value s) by (field; lra). now apply Rdiv_lt_0_compat.
Qed.

(** A ratio is not 0 if its top is a positive polynomial, or the opposite of one. *)
Lemma form_nonzero {a p q r} : form a p q -> 0 < value r ->
  identical p r || identical p (Times (Constant (-1)) r) = true -> a <> 0.
Proof.
  intros [bottom%Rinv_neq_0_compat ->] ? test. apply Rmult_integral_contrapositive. split; [| exact bottom].
  apply orb_prop in test as [test | test]; apply (identical_values atoms) in test; expand; lra.
Qed.

(** * Roots, exp and ln *)

(** The root of 0 is 0. *)
Lemma form_sqrt_0 : form (sqrt 0) (Constant 0) One.
Proof. rewrite sqrt_0. apply form_whole. Qed.

(** The root of 1 is 1. *)
Lemma form_sqrt_1 : form (sqrt 1) One One.
Proof. rewrite sqrt_1. apply form_whole. Qed.

(** exp 0 is 1. *)
Lemma form_exp_0 : form (exp 0) One One.
Proof. rewrite exp_0. apply form_whole. Qed.

(** The exp of a sum is a product. *)
Lemma form_exp_add {a b p q} : form (exp a * exp b) p q -> form (exp (a + b)) p q.
Proof. now rewrite exp_plus. Qed.

(** The exp of an opposite is an inverse. *)
Lemma form_exp_opposite {a p q} : form (1 / exp a) p q -> form (exp (-1 * a)) p q.
Proof. replace (-1 * a) with (- a) by ring. unfold Rdiv. now rewrite exp_Ropp, Rmult_1_l. Qed.

(** The exp of a number with a known form is not 0. *)
Lemma exp_nonzero {a p q} : form (exp a) p q -> exp a <> 0.
Proof. intros _. apply Rgt_not_eq, exp_pos. Qed.

(** exp undoes ln. *)
Lemma form_exp_ln {a p q} : 0 < a -> form a p q -> form (exp (ln a)) p q.
Proof. now intros ->%exp_ln. Qed.

(** ln 1 is 0. *)
Lemma form_ln_1 : form (ln 1) (Constant 0) One.
Proof. rewrite ln_1. apply form_whole. Qed.

(** The ln of a product is a sum. *)
Lemma form_ln_mul {a b p q} : 0 < a -> 0 < b -> form (ln a + ln b) p q -> form (ln (a * b)) p q.
Proof. intros ? ?. now rewrite ln_mult. Qed.

(** The ln of a quotient is a difference. *)
Lemma form_ln_div {a b p q} : 0 < a -> 0 < b -> form (ln a + -1 * ln b) p q -> form (ln (a / b)) p q.
Proof.
  intros ? ?. unfold Rdiv. rewrite ln_mult, ln_Rinv by auto using Rinv_0_lt_compat.
  now replace (-1 * ln b) with (- ln b) by ring.
Qed.

(** ln undoes exp. *)
Lemma form_ln_exp {a p q} : form a p q -> form (ln (exp a)) p q.
Proof. now rewrite ln_exp. Qed.

(** The ln of a root is half the ln. *)
Lemma form_ln_sqrt {a p q} : 0 < a -> form (1 / 2 * ln a) p q -> form (ln (sqrt a)) p q.
Proof.
  intros positive. rewrite <- (sqrt_sqrt a) at 1 by lra. rewrite ln_mult by now apply sqrt_lt_R0.
  now replace (1 / 2 * _) with (ln (sqrt a)) by lra.
Qed.
End Laws.

(** A difference has the sign of any number of which it is a positive multiple. *)
Lemma same_sign {a b factor c} : a + -1 * b = factor * c -> 0 < factor ->
  (a < b <-> c < 0) /\ (a <= b <-> c <= 0) /\ (a = b <-> c = 0).
Proof. intros. repeat split; nra. Qed.
