(** The checker for the rule "intervals", the proof that it is sound, and a tactic for closed conditions. *)

From Coq Require Import Reals QArith Qreals List Lra Bool.
From Interval Require Import Xreal.
From Verify Require Import Formulas Estimates.
Open Scope R_scope.

(** The names in this module stay out of the way of the files that import this one. *)
Module Enclosed.
  (** The formulas of Formulas.v that have no sum of any length. *)
  Inductive number :=
  | Whole (n : Z) | Unknown (position : nat)
  | Add (a b : number) | Mul (a b : number) | Opposite (a : number) | Inverse (a : number)
  | Exp (a : number) | Log (a : number) | Sqrt (a : number) | Floor (a : number) | Cut (a : number)
  | Greater (a b : number) | Lesser (a b : number) | Absolute (a : number) | If (test : condition) (a b : number)
  with condition :=
  | Always | Never | Le (a b : number) | Lt (a b : number) | Equal (a b : number)
  | Not (p : condition) | And (p q : condition) | Or (p q : condition).

  Scheme number_induction := Induction for number Sort Prop
    with condition_induction := Induction for condition Sort Prop.
  Combined Scheme formula_induction from number_induction, condition_induction.

  Fixpoint value (x : list R) (t : number) : R :=
    match t with
    | Whole n => IZR n | Unknown position => nth position x 0
    | Add a b => value x a + value x b | Mul a b => value x a * value x b
    | Opposite a => - value x a | Inverse a => / value x a
    | Exp a => exp (value x a) | Log a => ln (value x a) | Sqrt a => sqrt (value x a) | Floor a => floor (value x a)
    | Cut a => cut (value x a)
    | Greater a b => greater (value x a) (value x b) | Lesser a b => lesser (value x a) (value x b)
    | Absolute a => absolute (value x a) | If test a b => ite (truth x test) (value x a) (value x b)
    end
  with truth (x : list R) (c : condition) : Prop :=
    match c with
    | Always => True | Never => False
    | Le a b => value x a <= value x b | Lt a b => value x a < value x b | Equal a b => value x a = value x b
    | Not p => ~ truth x p | And p q => truth x p /\ truth x q | Or p q => truth x p \/ truth x q
    end.

  (** [None] says nothing. *)
  Definition decides (answer : option bool) (P : Prop) : Prop :=
    match answer with Some true => P | Some false => ~ P | None => True end.

  Section AtOnePrecision.
    Variables (bits : Floats.precision) (unknowns : nat -> estimate).

    Definition opposite_of : estimate -> estimate := product_of bits (Exactly (-1)).

    Lemma opposite_of_sound a x : estimates a x -> estimates (opposite_of a) (- x).
    Proof. replace (- x) with (-1 * x) by ring. apply product_of_sound, whole_sound. Qed.

    (** Of a relation that is true or false according to which side is smaller. *)
    Definition compared (if_less if_equal if_more : bool) (a b : estimate) : option bool :=
      match sign_of (sum_of bits a (opposite_of b)) with
      | Xlt => Some if_less | Xeq => Some if_equal | Xgt => Some if_more | Xund => None
      end.
    Definition at_most := compared true true false.
    Definition below := compared true false false.
    Definition equal := compared false true false.

    Lemma compared_sound a b x y : estimates a x -> estimates b y ->
      decides (at_most a b) (x <= y) /\ decides (below a b) (x < y) /\ decides (equal a b) (x = y).
    Proof.
      intros A B%opposite_of_sound. generalize (sign_of_sound _ _ (sum_of_sound bits _ _ _ _ A B)).
      unfold at_most, below, equal, compared. destruct (sign_of _); simpl; repeat split; lra.
    Qed.

    Definition chosen (test : option bool) (a b : estimate) : estimate :=
      match test with Some true => a | Some false => b | None => either bits a b end.

    Lemma chosen_sound test a b P x y :
      decides test P -> estimates a x -> estimates b y -> estimates (chosen test a b) (ite P x y).
    Proof.
      unfold ite. destruct test as [[] |], (decide P); cbn [decides chosen]; try tauto; auto using either_sound.
    Qed.

    Fixpoint estimated (t : number) : estimate :=
      match t with
      | Whole n => Exactly (n # 1) | Unknown position => unknowns position
      | Add a b => sum_of bits (estimated a) (estimated b) | Mul a b => product_of bits (estimated a) (estimated b)
      | Opposite a => opposite_of (estimated a) | Inverse a => inverse_of bits (estimated a)
      | Exp a => exp_of bits (estimated a) | Log a => log_of bits (estimated a)
      | Sqrt a => sqrt_of bits (estimated a) | Floor a => floor_of (estimated a)
      | Greater a b => let a := estimated a in let b := estimated b in chosen (at_most b a) a b
      | Lesser a b => let a := estimated a in let b := estimated b in chosen (at_most a b) a b
      | Cut a => cut_of bits (estimated a)
      | Absolute a => let a := estimated a in chosen (below a (Exactly 0)) (opposite_of a) a
      | If test a b => chosen (answer test) (estimated a) (estimated b)
      end
    with answer (c : condition) : option bool :=
      match c with
      | Always => Some true | Never => Some false
      | Le a b => at_most (estimated a) (estimated b)
      | Lt a b => below (estimated a) (estimated b)
      | Equal a b => equal (estimated a) (estimated b)
      | Not p => option_map negb (answer p)
      | And p q =>
          match answer p with
          | Some true => answer q | Some false => Some false
          | None => match answer q with Some false => Some false | _ => None end
          end
      | Or p q =>
          match answer p with
          | Some false => answer q | Some true => Some true
          | None => match answer q with Some true => Some true | _ => None end
          end
      end.

    (** Estimates and answers are right for every formula, if they are for the unknowns. *)
    Lemma answer_sound x : (forall n, estimates (unknowns n) (nth n x 0)) ->
      (forall t, estimates (estimated t) (value x t)) /\ forall c, decides (answer c) (truth x c).
    Proof.
      intros H. apply formula_induction; intros; cbn [estimated answer value truth];
        auto using whole_sound, sum_of_sound, product_of_sound, opposite_of_sound, inverse_of_sound, exp_of_sound,
          log_of_sound, sqrt_of_sound, floor_of_sound, cut_of_sound, chosen_sound.
      1, 2: apply chosen_sound; trivial; now apply compared_sound.
      1: apply chosen_sound; trivial; [apply compared_sound | apply product_of_sound]; auto using whole_sound.
      1, 2: simpl; tauto.
      1, 2, 3: now apply compared_sound.
      1: destruct (answer p) as [[] |]; simpl in *; tauto.
      all: destruct (answer p) as [[] |], (answer q) as [[] |]; simpl in *; tauto.
    Qed.
  End AtOnePrecision.

  (** The ends of a cell, for each unknown by position. *)
  Definition cell := nat -> Q * Q.
  Definition inside (ends : cell) (x : list R) : Prop :=
    forall n, Q2R (fst (ends n)) <= nth n x 0 <= Q2R (snd (ends n)).

  (** The cheaper precisions settle most conditions, so a dearer one is tried only where they give no answer. *)
  Fixpoint is_false (precisions : list positive) (ends : cell) (c : condition) : bool :=
    match precisions with
    | nil => false
    | bits :: dearer =>
        let bits := Floats.PtoP bits in
        match answer bits (fun n => either bits (Exactly (fst (ends n))) (Exactly (snd (ends n)))) c with
        | Some is_true => negb is_true
        | None => is_false dearer ends c
        end
    end.

  Lemma is_false_sound precisions ends c x : is_false precisions ends c = true -> inside ends x -> ~ truth x c.
  Proof.
    intros H within. induction precisions as [| bits dearer IH]; [discriminate |]. cbn [is_false] in H.
    pose proof (answer_sound (Floats.PtoP bits) _ x
      (fun n => between_sound (Floats.PtoP bits) _ _ _ (within n))) as [_ A].
    specialize (A c). destruct (answer _ _ c) as [[] |]; [discriminate | exact A | auto].
  Qed.

  (** The kernel works with 256 bits on a cell, and with 2,048 at a point. *)
  Definition on_a_cell : list positive := (24 :: 64 :: 140 :: 300 :: nil)%positive.
  Definition at_a_point : list positive := on_a_cell ++ (600 :: 1200 :: 2200 :: nil)%positive.

  (** A cell is halved along an unknown, or a fact is false all over it. *)
  Inductive subdivision := FalseFact (position : nat) | Bisect (unknown : nat) (lower upper : subdivision).

  Definition with_ends (ends : cell) (n : nat) (new : Q * Q) : cell := fun m => if (m =? n)%nat then new else ends m.

  Fixpoint excludes (facts : list condition) (cells : subdivision) (ends : cell) : bool :=
    match cells with
    | FalseFact position => is_false on_a_cell ends (nth position facts Always)
    | Bisect n lower upper =>
        let low := fst (ends n) in let high := snd (ends n) in let middle := Qred ((low + high) * (1 # 2)) in
        if excludes facts lower (with_ends ends n (low, middle))
        then excludes facts upper (with_ends ends n (middle, high)) else false
    end.

  Lemma excludes_sound facts x cells :
    (forall n, truth x (nth n facts Always)) -> forall ends, excludes facts cells ends = true -> ~ inside ends x.
  Proof.
    intros true_facts. induction cells as [position | n lower IHlower upper IHupper]; intros ends H within.
    - exact (is_false_sound _ _ _ _ H within (true_facts position)).
    - cbn [excludes] in H. set (middle := Qred _) in H. apply andb_prop in H as [Lower%IHlower Upper%IHupper].
      destruct (Rle_or_lt (nth n x 0) (Q2R middle)); [apply Lower | apply Upper];
        intro m; specialize (within m); unfold with_ends; destruct (Nat.eqb_spec m n) as [-> |]; cbn [fst snd]; lra.
  Qed.

  (** A box has a range for each unknown, between two fractions. *)
  Inductive range := Range (low_top : Z) (low_bottom : positive) (high_top : Z) (high_bottom : positive).

  Definition cell_of (box : list range) : cell :=
    fun n => let (a, b, c, d) := nth n box (Range 0 1 0 1) in (a # b, c # d).

  Fixpoint in_box (box : list range) (x : list R) : Prop :=
    match box, x with
    | nil, nil => True
    | Range a b c d :: box, r :: x => (IZR a / IZR (Zpos b) <= r /\ r <= IZR c / IZR (Zpos d)) /\ in_box box x
    | _, _ => False
    end.

  Lemma in_box_inside box : forall x, in_box box x -> inside (cell_of box) x.
  Proof.
    induction box as [| [a b c d] box IH]; intros [| r x] H n; try easy.
    - destruct n; unfold cell_of, Q2R; simpl; lra.
    - destruct n; [apply H | apply (IH x), H].
  Qed.

  Definition contradictory (x : list R) (facts : list condition) : Prop :=
    fold_right (fun c (rest : Prop) => truth x c -> rest) False facts.

  (** Facts cannot all hold in a box whose every cell excludes one of them. *)
  Theorem intervals_sound box cells x facts :
    in_box box x -> excludes facts cells (cell_of box) = true -> contradictory x facts.
  Proof.
    intros within%in_box_inside H.
    assert (refuted : ~ forall n, truth x (nth n facts Always)) by (intro; eapply excludes_sound; eassumption).
    clear H. induction facts as [| c facts IH]; [apply refuted; now intros [] |].
    intro. apply IH. intro. apply refuted. intros []; simpl; auto.
  Qed.

  (** A condition without unknowns holds if its negation is excluded. *)
  Theorem closed_sound c : is_false at_a_point (cell_of nil) (Not c) = true -> truth nil c.
  Proof.
    intros H. destruct (decide (truth nil c)); trivial.
    now destruct (is_false_sound _ _ _ nil H (in_box_inside nil nil I)).
  Qed.

  Ltac position_of r x :=
    lazymatch x with r :: _ => O | _ :: ?rest => let n := position_of r rest in constr:(S n) end.

  (** The [number] or [condition] that unfolds to a term of Coq, whose unknowns are listed in [x]. *)
  Ltac described x t :=
    let one f a := (let a := described x a in uconstr:(f a)) in
    let two f a b := (let a := described x a in let b := described x b in uconstr:(f a b)) in
    lazymatch t with
    | IZR ?n => uconstr:(Whole n)
    | ?a + ?b => two Add a b | ?a * ?b => two Mul a b | - ?a => one Opposite a | / ?a => one Inverse a
    | ?a - ?b => described x (a + - b) | ?a / ?b => described x (a * / b)
    | exp ?a => one Exp a | ln ?a => one Log a | sqrt ?a => one Sqrt a | floor ?a => one Floor a
    | cut ?a => one Cut a
    | greater ?a ?b => two Greater a b | lesser ?a ?b => two Lesser a b | absolute ?a => one Absolute a
    | ite ?test ?a ?b => let test := described x test in two uconstr:(If test) a b
    | True => uconstr:(Always) | False => uconstr:(Never)
    | ?a <= ?b => two Le a b | ?a < ?b => two Lt a b | ?a = ?b => two Equal a b
    | ~ ?p => one Not p | ?p /\ ?q => two And p q | ?p \/ ?q => two Or p q
    | _ => let n := position_of t x in uconstr:(Unknown n)
    end.

  Ltac described_facts x implications :=
    lazymatch implications with
    | False => uconstr:(nil)
    | ?fact -> ?rest => let fact := described x fact in let rest := described_facts x rest in uconstr:(fact :: rest)
    end.

  (** When Coq compares a goal with its description, it should unfold the description, and not exp or ln. *)
  Strategy expand [contradictory truth value].
End Enclosed.

(** Proves a true condition without variables, unless it hangs on two irrational numbers being equal. *)
Ltac by_enclosure :=
  lazymatch goal with |- ?P =>
    let c := Enclosed.described (@nil R) P in
    change_no_check (Enclosed.truth nil c); apply Enclosed.closed_sound; vm_compute; reflexivity
  end.

(** Turns "each fact implies that the next implies ... [False]" into the bounds that put [x] in the box. *)
Ltac check_intervals x box cells :=
  lazymatch goal with |- ?implications =>
    let facts := Enclosed.described_facts x implications in
    change_no_check (Enclosed.contradictory x facts); apply (Enclosed.intervals_sound box cells);
    [cbn [Enclosed.in_box]; repeat apply conj; try exact I | vm_cast_no_check (eq_refl true)]
  end.

(** Proves one of those bounds from the fact that states it. *)
Ltac bound_from fact := clear - fact; lra.
