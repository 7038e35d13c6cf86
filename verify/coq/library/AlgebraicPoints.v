(** Algebraic numbers: polynomials in one root, which exists by the intermediate value theorem. *)

From Coq Require Import Lra List Bool Qreals Qreduction.
From Verify Require Import Formulas PointBounds.
Open Scope R_scope.

(** A polynomial is the list of its coefficients, from the constant up. *)
Fixpoint horner (p : list Q) (t : R) : R := match p with nil => 0 | c :: rest => Q2R c + t * horner rest t end.

(** The same at a rational. *)
Fixpoint rational_horner (p : list Q) (t : Q) : Q :=
  match p with nil => 0%Q | c :: rest => (c + t * rational_horner rest t)%Q end.

(** The sum of two polynomials. *)
Fixpoint coefficients_plus (p q : list Q) : list Q :=
  match p, q with
  | a :: p', b :: q' => Qred (a + b) :: coefficients_plus p' q'
  | nil, _ => q
  | _, nil => p
  end.

(** The product of two polynomials. *)
Fixpoint coefficients_times (p q : list Q) : list Q :=
  match p with nil => nil | c :: rest => coefficients_plus (map (Qmult c) q) (0%Q :: coefficients_times rest q) end.

(** The operations on coefficients are those on values. *)
Lemma horner_plus p q t : horner (coefficients_plus p q) t = horner p t + horner q t.
Proof.
  revert q. induction p as [| a p IH]; intros [| b q]; cbn [horner coefficients_plus]; try lra.
  rewrite IH, (Qeq_eqR _ _ (Qred_correct _)), Q2R_plus. ring.
Qed.

(** Scaling the coefficients scales the value. *)
Lemma horner_scaled c p t : horner (map (Qmult c) p) t = Q2R c * horner p t.
Proof. induction p as [| a p IH]; simpl; [| rewrite IH, Q2R_mult]; ring. Qed.

(** The value of a product is the product of the values. *)
Lemma horner_times p q t : horner (coefficients_times p q) t = horner p t * horner q t.
Proof.
  induction p as [| a p IH]; simpl; [ring |].
  rewrite horner_plus, horner_scaled. simpl. rewrite IH, Q2R_whole. ring.
Qed.

(** At a rational, the value can be computed. *)
Lemma horner_rational p t : horner p (Q2R t) = Q2R (rational_horner p t).
Proof. induction p as [| a p IH]; simpl; [now rewrite Q2R_whole | now rewrite Q2R_plus, Q2R_mult, IH]. Qed.

(** With no coefficient but 0, the value is 0. *)
Lemma horner_zero p t : forallb (Qeq_bool 0) p = true -> horner p t = 0.
Proof.
  induction p as [| a p IH]; cbn [forallb horner]; [reflexivity |].
  intros [zero%Qeq_bool_eq%Qeq_eqR rest]%andb_prop. rewrite <- zero, (IH rest), Q2R_whole. ring.
Qed.

(** Polynomials are continuous. *)
Lemma horner_continuous p : continuity (horner p).
Proof.
  induction p as [| a p IH]; simpl; [now apply continuity_const |].
  apply (continuity_plus (fun _ => Q2R a)); [now apply continuity_const |].
  apply (continuity_mult id); [apply derivable_continuous, derivable_id | exact IH].
Qed.

(** The polynomial does not have the same strict sign at both bounds. *)
Definition changes_sign (p : list Q) (low high : Q) : Prop :=
  Q2R low <= Q2R high /\ horner p (Q2R low) * horner p (Q2R high) <= 0.

(** A root between the bounds, if the polynomial changes sign there. *)
Definition root_between (p : list Q) (low high : Q) : R :=
  match decide (changes_sign p low high) with
  | left change => proj1_sig (IVT_cor _ _ _ (horner_continuous p) (proj1 change) (proj2 change))
  | right _ => 0
  end.

(** It is such a root. *)
Lemma root_found p low high :
  Qle_bool low high && Qle_bool (rational_horner p low * rational_horner p high) 0 = true ->
  has_bounds (root_between p low high) low high /\ horner p (root_between p low high) = 0.
Proof.
  read_tests. unfold root_between. destruct (decide _) as [change | no].
  - apply (proj2_sig (IVT_cor _ _ _ _ _ _)).
  - destruct no. split; [| rewrite !horner_rational]; assumption.
Qed.

(** * Exact values, as polynomials in [t] *)

(** The root itself. *)
Lemma algebraic_root t : t = horner (0 :: 1 :: nil)%Q t.
Proof. simpl. rewrite !Q2R_whole. ring. Qed.

(** A rational is a constant polynomial. *)
Lemma algebraic_of_rational {a c} t : has_bounds a c c -> a = horner (c :: nil) t.
Proof. unfold has_bounds. simpl. lra. Qed.

(** A constant polynomial is a rational. *)
Lemma rational_of_algebraic {a c t} : a = horner (c :: nil) t -> has_bounds a c c.
Proof. unfold has_bounds. simpl. lra. Qed.

(** The polynomial of a sum. *)
Lemma algebraic_add {a b p q t} : a = horner p t -> b = horner q t -> a + b = horner (coefficients_plus p q) t.
Proof. intros -> ->. now rewrite horner_plus. Qed.

(** The polynomial of a product. *)
Lemma algebraic_mul {a b p q t} : a = horner p t -> b = horner q t -> a * b = horner (coefficients_times p q) t.
Proof. intros -> ->. now rewrite horner_times. Qed.

(** Division is multiplication by an inverse. *)
Lemma algebraic_div {a b p q t} :
  a = horner p t -> b * horner q t = horner (1%Q :: nil) t -> a / b = horner (coefficients_times p q) t.
Proof.
  intros ->. simpl. rewrite horner_times, Q2R_whole. intros inverse.
  assert (b <> 0) by nra. replace (horner q t) with (b * horner q t / b) by now field.
  rewrite inverse. now field.
Qed.

(** A multiple of the root's polynomial can be taken away. *)
Lemma algebraic_reduced {a p m t} quotient remainder : horner m t = 0 -> a = horner p t ->
  forallb (Qeq_bool 0)
    (coefficients_plus (map (Qmult (-1)) p) (coefficients_plus (coefficients_times quotient m) remainder)) = true ->
  a = horner remainder t.
Proof.
  intros root -> test. apply (horner_zero _ t) in test.
  rewrite !horner_plus, horner_times, horner_scaled, root, Q2R_whole in test. lra.
Qed.
