(** Polynomials with rational coefficients, in the normal form that Coq's own library provides. *)

From Coq Require Import Reals QArith Qreals List Lra EnvRing.
Open Scope R_scope.

Definition polynomial := Pol Q.

(** A value for each unknown. *)
Definition point := positive -> R.

(** Sums are over the least common denominator. Lowest terms would cost more than they save. *)
Definition qplus (a b : Q) : Q :=
  if (Qden a =? Qden b)%positive then Qnum a + Qnum b # Qden a
  else let '(_, (only_a, only_b)) := Pos.ggcd (Qden a) (Qden b) in
       Zpos only_b * Qnum a + Zpos only_a * Qnum b # only_b * Qden a.
Definition qminus (a b : Q) : Q := qplus a (- b).
Definition is_positive (q : Q) : bool := (0 <? Qnum q)%Z.

Definition constant (q : Q) : polynomial := Pc q.
Definition unknown : positive -> polynomial := mk_X 0%Q 1%Q.
Definition plus : polynomial -> polynomial -> polynomial := Padd 0%Q qplus Qeq_bool.
Definition minus : polynomial -> polynomial -> polynomial := Psub 0%Q qplus qminus Qopp Qeq_bool.
Definition times : polynomial -> polynomial -> polynomial := Pmul 0%Q 1%Q qplus Qmult Qeq_bool.
Definition same : polynomial -> polynomial -> bool := Peq Qeq_bool.
Definition eval : point -> polynomial -> R := Pphi Rplus Rmult Q2R.

Lemma qplus_value a b : Q2R (qplus a b) = Q2R a + Q2R b.
Proof.
  rewrite <- Q2R_plus. apply Qeq_eqR. destruct a as [m c], b as [n d]. unfold qplus, Qeq. cbn [Qnum Qden Qplus].
  destruct (Pos.eqb_spec c d) as [<- | _]; [cbn [Qnum Qden]; rewrite Pos2Z.inj_mul; ring |].
  generalize (Pos.ggcd_correct_divisors c d). destruct (Pos.ggcd c d) as [common [only_a only_b]].
  intros [-> ->]. cbn [Qnum Qden]. rewrite !Pos2Z.inj_mul. ring.
Qed.

Lemma value_of_0 : Q2R 0 = 0.
Proof. unfold Q2R; simpl; lra. Qed.

Lemma value_of_1 : Q2R 1 = 1.
Proof. unfold Q2R; simpl; lra. Qed.

Lemma is_positive_sound q : is_positive q = true -> 0 < Q2R q.
Proof. intros H%Z.ltb_lt. apply Rdiv_lt_0_compat; now apply IZR_lt. Qed.

(** The three facts on which the library's theorems about normal forms rest. *)
Lemma coefficients : ring_morph 0 1 Rplus Rmult Rminus Ropp eq 0%Q 1%Q qplus Qmult qminus Qopp Qeq_bool Q2R.
Proof.
  unfold qminus. split; intros; rewrite ?qplus_value, ?Q2R_opp;
    auto using value_of_0, value_of_1, Q2R_mult, Qeq_eqR, Qeq_bool_eq.
Qed.
Definition equality := Eq_ext Rplus Rmult Ropp.
Definition laws := Rth_ARth (Eqsth R) equality RTheory.

(** Each operation on polynomials is that operation on their values. *)
Lemma eval_constant x q : eval x (constant q) = Q2R q.
Proof. reflexivity. Qed.

Lemma eval_unknown x i : eval x (unknown i) = x i.
Proof. symmetry. exact (mkX_ok (Eqsth R) equality laws coefficients i x). Qed.

Lemma eval_plus x p q : eval x (plus p q) = eval x p + eval x q.
Proof. apply (Padd_ok (Eqsth R) equality laws coefficients). Qed.

Lemma eval_minus x p q : eval x (minus p q) = eval x p - eval x q.
Proof. apply (Psub_ok (Eqsth R) equality laws coefficients). Qed.

Lemma eval_times x p q : eval x (times p q) = eval x p * eval x q.
Proof. apply (Pmul_ok (Eqsth R) equality laws coefficients). Qed.

Lemma same_sound x p q : same p q = true -> eval x p = eval x q.
Proof. intros H. now apply (Peq_ok (Eqsth R) equality coefficients). Qed.

#[global] Hint Rewrite eval_constant eval_unknown eval_plus eval_minus eval_times value_of_0 value_of_1 : polynomials.

Lemma eval_power x p n : eval x (pow_pos times p n) = pow_pos Rmult (eval x p) n.
Proof. induction n; simpl; rewrite ?eval_times, ?IHn; reflexivity. Qed.

(** [p] with [images i] in the place of each unknown [i]. *)
Fixpoint composed (p : polynomial) (images : positive -> polynomial) : polynomial :=
  match p with
  | Pc q => constant q
  | Pinj j rest => composed rest (Env.jump j images)
  | PX head n rest =>
      plus (times (composed head images) (pow_pos times (images xH) n)) (composed rest (Env.tail images))
  end.

Lemma eval_composed x p :
  forall images y, (forall i, eval x (images i) = y i) -> eval x (composed p images) = eval y p.
Proof.
  induction p as [q | j rest IH | head IHhead n rest IHrest]; intros images y H; cbn [composed].
  - reflexivity.
  - apply IH. intro. apply H.
  - rewrite eval_plus, eval_times, eval_power, H, (IHhead _ y H), (IHrest _ (Env.tail y)); [reflexivity |].
    intro. apply H.
Qed.

(** The entry at a position, counted from 1. *)
Definition entry {A} (default : A) (entries : list A) (i : positive) : A := nth (pred (Pos.to_nat i)) entries default.

(** Polynomials as certificates write them: lists of monomials. *)
Definition Rational (top : Z) (bottom : positive) : Q := Qmake top bottom.
Inductive power := Power (base exponent : positive).
Inductive monomial := Monomial (coefficient : Q) (powers : list power).

Definition read_monomial '(Monomial coefficient powers) : polynomial :=
  fold_right (fun '(Power i n) => times (pow_pos times (unknown i) n)) (constant coefficient) powers.

Definition read : list monomial -> polynomial := fold_right (fun m => plus (read_monomial m)) (constant 0).
