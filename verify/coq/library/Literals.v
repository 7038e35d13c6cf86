(** Comparisons as polynomials. What is not a sum or a product is an atom: an unknown of its own. *)

From Coq Require Import Reals QArith Qreals List Lra EnvRing Bool.
From Verify Require Import Formulas Polynomials.
Open Scope R_scope.

Inductive term :=
| TWhole (n : Z)
| TRatio (top : Z) (bottom : positive)
| TAtom (i : positive)
| TAdd (a b : term)
| TMul (a b : term).

Fixpoint value (x : point) (t : term) : R :=
  match t with
  | TWhole n => IZR n
  | TRatio top bottom => IZR top / IZR (Zpos bottom)
  | TAtom i => x i
  | TAdd a b => value x a + value x b
  | TMul a b => value x a * value x b
  end.

(** A polynomial for each atom, with the atom's value. *)
Definition faithful (x : point) (images : positive -> polynomial) : Prop := forall i, eval x (images i) = x i.

Fixpoint expanded (images : positive -> polynomial) (t : term) : polynomial :=
  match t with
  | TWhole n => constant (n # 1)
  | TRatio top bottom => constant (top # bottom)
  | TAtom i => images i
  | TAdd a b => plus (expanded images a) (expanded images b)
  | TMul a b => times (expanded images a) (expanded images b)
  end.

Lemma eval_expanded x images t : faithful x images -> eval x (expanded images t) = value x t.
Proof.
  intros H. induction t; cbn [expanded value]; autorewrite with polynomials; trivial; try congruence.
  unfold Q2R; simpl; lra.
Qed.

(** * Atoms that are known, or equal to others *)

Inductive operation := CallDiv | CallExp | CallLog | CallSqrt | CallFloor | CallCut.

(** Only a division reads its second argument. *)
Definition operate (f : operation) (a b : R) : R :=
  match f with
  | CallDiv => a / b | CallExp => exp a | CallLog => ln a | CallSqrt => sqrt a
  | CallFloor => floor a | CallCut => cut a
  end.

Definition at_zero (f : operation) : Q := match f with CallExp => 1 | _ => 0 end.

(** Every operation has a known value at 0. *)
Lemma at_zero_sound f b : operate f 0 b = Q2R (at_zero f).
Proof.
  assert (floor_0 : floor 0 = 0) by exact (f_equal IZR (Int_part_INR 0)).
  destruct f; simpl; autorewrite with polynomials; auto using exp_0, sqrt_0.
  - apply Rmult_0_l.
  - unfold ln. destruct (Rlt_dec 0 0); [exfalso; lra | reflexivity].
  - unfold cut, Rdiv. rewrite Rabs_R0, Rmult_0_l, floor_0. ring.
Qed.

(** A call at 0, the log or root of 1, and a division by a constant are polynomials. *)
Definition known (f : operation) (a b : polynomial) : option polynomial :=
  if same a (constant 0) then Some (constant (at_zero f))
  else match f, b with
  | CallDiv, Pc q => if Qeq_bool q 0 then None else Some (times a (constant (/ q)))
  | CallLog, _ => if same a (constant 1) then Some (constant 0) else None
  | CallSqrt, _ => if same a (constant 1) then Some (constant 1) else None
  | _, _ => None
  end.

Lemma known_sound x f a b p : known f a b = Some p -> eval x p = operate f (eval x a) (eval x b).
Proof.
  unfold known. destruct (same a (constant 0)) eqn:zero.
  { intros [= <-]. rewrite (same_sound x _ _ zero). autorewrite with polynomials. now rewrite at_zero_sound. }
  destruct f; try discriminate.
  1: { destruct b as [q | |]; try discriminate. destruct (Qeq_bool q 0) eqn:nonzero; intros [= <-].
       apply Qeq_bool_neq, Q2R_inv in nonzero. cbn [operate eval Pphi]. unfold Rdiv. rewrite <- nonzero.
       exact (eval_times x a (constant (/ q))). }
  all: destruct (same a (constant 1)) eqn:one; intros [= <-].
  all: rewrite (same_sound x _ _ one); autorewrite with polynomials; simpl; now rewrite ?ln_1, ?sqrt_1.
Qed.

(** Each says which call an atom is. Its value is known, or is that of a twin with equal arguments. *)
Inductive merge :=
| KnownAtom (f : operation) (i : positive) (a b : term)
| TwinAtoms (f : operation) (i : positive) (a b : term) (twin : positive) (c d : term).

(** Both sides of each equation are the same term, once [value] is unfolded. *)
Definition described (x : point) (m : merge) : Prop :=
  match m with
  | KnownAtom f i a b => x i = operate f (value x a) (value x b)
  | TwinAtoms f i a b twin c d => x i = operate f (value x a) (value x b) /\ x twin = operate f (value x c) (value x d)
  end.

Definition with_image (images : positive -> polynomial) (i : positive) (p : polynomial) (j : positive) : polynomial :=
  if (j =? i)%positive then p else images j.

(** A merge that does not check out changes nothing. *)
Definition merged (images : positive -> polynomial) (m : merge) : positive -> polynomial :=
  let of := expanded images in
  match m with
  | KnownAtom f i a b => match known f (of a) (of b) with Some p => with_image images i p | None => images end
  | TwinAtoms f i a b twin c d =>
      if same (of a) (of c) && same (of b) (of d) then with_image images i (images twin) else images
  end.

Lemma merged_faithful x images m : faithful x images -> described x m -> faithful x (merged images m).
Proof.
  intros H. assert (update : forall i p, eval x p = x i -> faithful x (with_image images i p)).
  { intros i p equal j. unfold with_image. destruct (Pos.eqb_spec j i); [congruence | apply H]. }
  destruct m as [f i a b | f i a b twin c d]; simpl.
  - intros call. destruct (known _ _ _) eqn:found; trivial.
    apply update. now rewrite (known_sound x _ _ _ _ found), !eval_expanded.
  - intros [call twin_call]. destruct (_ && _) eqn:equal; trivial.
    apply andb_prop in equal as [first%(same_sound x) second%(same_sound x)].
    rewrite !eval_expanded in first, second by trivial. apply update. rewrite H. congruence.
Qed.

(** * Facts as literals *)

Inductive fact :=
| FactLe (a b : term) | FactLt (a b : term) | FactEq (a b : term)
| FactNotLe (a b : term) | FactNotLt (a b : term) | FactNotEq (a b : term).

Definition stated (x : point) (f : fact) : Prop :=
  match f with
  | FactLe a b => value x a <= value x b
  | FactLt a b => value x a < value x b
  | FactEq a b => value x a = value x b
  | FactNotLe a b => ~ value x a <= value x b
  | FactNotLt a b => ~ value x a < value x b
  | FactNotEq a b => ~ value x a = value x b
  end.

Inductive sign := Nonnegative | Positive | Zero | Nonzero.

(** A polynomial, and its sign. *)
Inductive literal := Literal (s : sign) (p : polynomial).

Definition has_sign (s : sign) (r : R) : Prop :=
  match s with Nonnegative => 0 <= r | Positive => 0 < r | Zero => r = 0 | Nonzero => r <> 0 end.

Definition holds (x : point) (l : literal) : Prop := let (s, p) := l in has_sign s (eval x p).

Definition literal_of (images : positive -> polynomial) (f : fact) : literal :=
  let difference a b := minus (expanded images a) (expanded images b) in
  match f with
  | FactLe a b => Literal Nonnegative (difference b a)
  | FactLt a b => Literal Positive (difference b a)
  | FactEq a b => Literal Zero (difference b a)
  | FactNotLe a b => Literal Positive (difference a b)
  | FactNotLt a b => Literal Nonnegative (difference a b)
  | FactNotEq a b => Literal Nonzero (difference a b)
  end.

Lemma literal_holds x images f : faithful x images -> stated x f -> holds x (literal_of images f).
Proof. intros H. destruct f; simpl; rewrite eval_minus, !eval_expanded by trivial; lra. Qed.

Definition literals (merges : list merge) (facts : list fact) : list literal :=
  map (literal_of (fold_left merged merges unknown)) facts.

(** The literals follow from the facts. *)
Lemma literals_hold x merges facts :
  Forall (described x) merges -> Forall (stated x) facts -> Forall (holds x) (literals merges facts).
Proof.
  intros calls true_facts. apply Forall_map. revert true_facts. apply Forall_impl. intros f. apply literal_holds.
  generalize (eval_unknown x : faithful x unknown). generalize unknown.
  induction calls; simpl; auto using merged_faithful.
Qed.
