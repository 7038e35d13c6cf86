(** The checker for the rules "combination" and "roots", and the proof that it is sound.

    A combination is a sum of parts that is identically 0, although no part is negative and one is positive.
    The checker only expands and compares polynomials: every multiplier is given to it. *)

From Coq Require Import Reals QArith Qreals List Lra Bool.
From Verify Require Import Polynomials Bernstein Literals.
Export Polynomials(Rational, Power, Monomial).
Export Bernstein(SettledCell, SplitEdge, LeastBySymmetry).
Export Literals(TWhole, TRatio, TAtom, TAdd, TMul, KnownAtom, TwinAtoms).
Export Literals(CallDiv, CallExp, CallLog, CallSqrt, CallFloor, CallCut).
Export Literals(FactLe, FactLt, FactEq, FactNotLe, FactNotLt, FactNotEq).
Open Scope R_scope.

(** A polynomial that is not negative wherever the literals hold. Literals are named by position, from 0. *)
Inductive summand :=
| Weight (weight : Q)
| ByLiteral (position : nat)
| BySquare (root : list monomial)
| ByEquality (position : nat) (multiplier : list monomial)
| ByBernstein (places : list summand) (form : list monomial) (cells : subdivision)
| ProductOf (factors : list summand)
| SumOf (parts : list summand).

(** Each way of deriving a literal gives this one, which is true and of no use, when it does not apply. *)
Module Derived.
  Definition useless : literal := Literal Zero (constant 0).

  Lemma useless_holds x : holds x useless.
  Proof. exact value_of_0. Qed.

  Lemma nth_holds x known n : Forall (holds x) known -> holds x (nth n known useless).
  Proof. intros H. revert n. induction H; intros [| n]; cbn [nth]; auto using useless_holds. Qed.

  (** A polynomial that is not 0 stands for its square, which is positive. *)
  Definition unsigned (l : literal) : literal :=
    match l with Literal Nonzero p => Literal Positive (times p p) | _ => l end.

  Definition polynomial_of (l : literal) : polynomial := let (_, p) := unsigned l in p.
  Definition strict (l : literal) : bool := match l with Literal (Positive | Nonzero) _ => true | _ => false end.

  Lemma polynomial_of_sign x l : holds x l ->
    if strict l then 0 < eval x (polynomial_of l) else 0 <= eval x (polynomial_of l).
  Proof. destruct l as [[] p]; cbn -[eval times]; rewrite ?eval_times; nra. Qed.

  Definition product (a b : literal) : literal :=
    Literal (if strict a && strict b then Positive else Nonnegative) (times (polynomial_of a) (polynomial_of b)).

  Lemma product_holds x a b : holds x a -> holds x b -> holds x (product a b).
  Proof.
    intros A%polynomial_of_sign B%polynomial_of_sign. unfold product, holds. rewrite eval_times.
    destruct (strict a), (strict b); simpl; nra.
  Qed.

  Definition total (a b : literal) : literal :=
    Literal (if strict a || strict b then Positive else Nonnegative) (plus (polynomial_of a) (polynomial_of b)).

  Lemma total_holds x a b : holds x a -> holds x b -> holds x (total a b).
  Proof.
    intros A%polynomial_of_sign B%polynomial_of_sign. unfold total, holds. rewrite eval_plus.
    destruct (strict a), (strict b); simpl; lra.
  Qed.

  Definition multiple (l : literal) (multiplier : polynomial) : polynomial :=
    match l with Literal Zero p => times p multiplier | _ => constant 0 end.

  Lemma multiple_is_zero x l multiplier : holds x l -> eval x (multiple l multiplier) = 0.
  Proof. destruct l as [[] p]; cbn [multiple holds has_sign]; autorewrite with polynomials; nra. Qed.

  (** A form that is not negative in the orthant, at polynomials that are not negative. *)
  Definition form_at (places : list literal) (form : polynomial) (cells : subdivision) : literal :=
    let images := entry (constant 0) (map polynomial_of places) in
    if settles cells form then Literal Nonnegative (composed form images) else useless.

  Lemma form_at_holds x places form cells : Forall (holds x) places -> holds x (form_at places form cells).
  Proof.
    intros H. unfold form_at. destruct (settles cells form) eqn:settled; [| apply useless_holds].
    cbn [holds has_sign]. erewrite eval_composed by reflexivity. apply (settles_sound _ _ settled). intro i.
    unfold entry. change (constant 0) with (polynomial_of useless). rewrite map_nth.
    generalize (polynomial_of_sign x _ (nth_holds x places (pred (Pos.to_nat i)) H)). destruct (strict _); lra.
  Qed.

  Fixpoint of_summand (known : list literal) (s : summand) : literal :=
    match s with
    | Weight q => if is_positive q then Literal Positive (constant q) else useless
    | ByLiteral n => nth n known useless
    | BySquare root => let p := read root in Literal Nonnegative (times p p)
    | ByEquality n multiplier => Literal Zero (multiple (nth n known useless) (read multiplier))
    | ByBernstein places form cells => form_at (map (of_summand known) places) (read form) cells
    | ProductOf factors => fold_right product (Literal Positive (constant 1)) (map (of_summand known) factors)
    | SumOf parts => fold_right total useless (map (of_summand known) parts)
    end.

  (** Every summand has the sign that is worked out for it. *)
  Lemma of_summand_holds x known : Forall (holds x) known -> forall s, holds x (of_summand known s).
  Proof.
    intros H. fix IH 1. intros [q | n | root | n multiplier | places form cells | factors | parts]; cbn [of_summand].
    - destruct (is_positive q) eqn:sign; [now apply is_positive_sound | apply useless_holds].
    - now apply nth_holds.
    - cbn [holds has_sign]. rewrite eval_times. apply Rle_0_sqr.
    - now apply multiple_is_zero, nth_holds.
    - apply form_at_holds. induction places; constructor; [apply IH | assumption].
    - induction factors; [| apply product_holds; [apply IH | assumption]].
      cbn -[Q2R]. rewrite value_of_1. apply Rlt_0_1.
    - induction parts; [apply useless_holds | apply total_holds; [apply IH | assumption]].
  Qed.

  (** A positive multiple of a literal, plus something that is 0, has the literal's sign. *)
  Definition rewritten (old scale : literal) (zero : polynomial) : literal :=
    let (s, p) := old in if strict scale then Literal s (plus (times (polynomial_of scale) p) zero) else useless.

  Lemma rewritten_holds x old scale zero :
    holds x old -> holds x scale -> eval x zero = 0 -> holds x (rewritten old scale zero).
  Proof.
    destruct old as [s p]. intros Old Scale%polynomial_of_sign is_zero. unfold rewritten.
    destruct (strict scale); [| apply useless_holds].
    cbn [holds] in *. rewrite eval_plus, eval_times, is_zero. destruct s; simpl in *; nra.
  Qed.
End Derived.

(** Each step but [SumsToZero] adds a literal at the end of the list. *)
Inductive contradiction_evidence :=
| SumsToZero (parts : list summand)
| Eliminating (old : nat) (scale : summand) (equality : nat) (quotient : list monomial) (rest : contradiction_evidence)
| CuttingAt (p : list monomial) (above at_most : contradiction_evidence)
| BySignOf (p : list monomial) (above zero below : contradiction_evidence).

Fixpoint evidence_refutes (e : contradiction_evidence) (known : list literal) : bool :=
  let given rest l := evidence_refutes rest (known ++ l :: nil) in
  match e with
  | SumsToZero parts =>
      let sum := Derived.of_summand known (SumOf parts) in
      Derived.strict sum && same (Derived.polynomial_of sum) (constant 0)
  | Eliminating old scale equality quotient rest =>
      let zero := Derived.multiple (nth equality known Derived.useless) (read quotient) in
      given rest (Derived.rewritten (nth old known Derived.useless) (Derived.of_summand known scale) zero)
  | CuttingAt p above at_most =>
      given above (Literal Positive (read p)) && given at_most (Literal Nonnegative (minus (constant 0) (read p)))
  | BySignOf p above zero below =>
      given above (Literal Positive (read p)) && given zero (Literal Zero (read p))
      && given below (Literal Positive (minus (constant 0) (read p)))
  end.

(** No point meets all of some literals that the checker refutes. *)
Lemma evidence_refutes_sound x e : forall known, evidence_refutes e known = true -> ~ Forall (holds x) known.
Proof.
  assert (extend : forall known l, ~ Forall (holds x) (known ++ l :: nil) -> Forall (holds x) known -> ~ holds x l).
  { intros known l refuted H new. apply refuted, Forall_app. auto. }
  induction e as [parts | old scale equality quotient rest IH | p a IHa b IHb | p a IHa z IHz b IHb];
    intros known; cbn [evidence_refutes]; rewrite ?andb_true_iff.
  - intros [strict zero%(same_sound x)] H.
    generalize (Derived.polynomial_of_sign x _ (Derived.of_summand_holds x known H (SumOf parts))).
    rewrite strict, zero, eval_constant, value_of_0. lra.
  - intros refuted%IH H. apply (extend _ _ refuted H), Derived.rewritten_holds;
      auto using Derived.nth_holds, Derived.of_summand_holds, Derived.multiple_is_zero.
  - intros [A%IHa B%IHb] H. generalize (extend _ _ A H), (extend _ _ B H).
    cbn [holds has_sign]. autorewrite with polynomials. lra.
  - intros [[A%IHa Z%IHz] B%IHb] H. generalize (extend _ _ A H), (extend _ _ Z H), (extend _ _ B H).
    cbn [holds has_sign]. autorewrite with polynomials. lra.
Qed.

(** "Each fact implies that the next implies ... [False]": what a goal unfolds to. *)
Definition facts_contradict (atoms : list R) (facts : list fact) : Prop :=
  fold_right (fun f (rest : Prop) => stated (entry 0 atoms) f -> rest) False facts.

Definition merges_described (atoms : list R) (merges : list merge) : Prop :=
  fold_right (fun m rest => described (entry 0 atoms) m /\ rest) True merges.

(** Facts are contradictory if the checker accepts some evidence against them. *)
Theorem combination_sound merges e atoms facts :
  merges_described atoms merges -> evidence_refutes e (literals merges facts) = true -> facts_contradict atoms facts.
Proof.
  intros calls%(proj2 (Forall_fold_right _ _)) refuted%(evidence_refutes_sound (entry 0 atoms)).
  assert (H : ~ Forall (stated (entry 0 atoms)) facts) by auto using literals_hold.
  clear refuted. induction facts as [| f facts IH]; [now apply H |].
  intro. apply IH. auto.
Qed.

(** When Coq compares a goal with its description, it should unfold the description, and not the goal's functions. *)
Strategy expand [facts_contradict merges_described stated described value operate entry].

(** Coq checks both the description and the computation at [Qed], so neither is done twice. *)
Ltac check_combination atoms facts merges evidence :=
  change_no_check (facts_contradict atoms facts);
  apply (combination_sound merges evidence);
  [ lazy beta iota delta [merges_described fold_right described app]; repeat apply conj;
    lazymatch goal with |- ?atom = _ => exact_no_check (eq_refl atom) | |- True => exact I end
  | vm_cast_no_check (eq_refl true) ].
