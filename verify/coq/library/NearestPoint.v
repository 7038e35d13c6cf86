(** Multipliers that pass the referee's [is_projection] give the nearest point of t times the target. *)

From Coq Require Import Lra.
From Verify Require Import Formulas Sums Simplex Lengths ApproachRules.
Open Scope R_scope.

Section Target.
  Variables (D rows : nat) (normals : nat -> nat -> R) (bounds : nat -> R).

  (** [z] is in t times the target, which is the polyhedron of the x with normals . x <= bounds. *)
  Definition within (t : R) (z : nat -> R) : Prop := all rows (fun r => inner D (normals r) z <= t * bounds r).

  Variables (multiplier total : nat -> R) (t : R).
  Hypothesis projects : is_projection D rows normals bounds multiplier total t.

  Let away := normal rows normals multiplier.
  Let nearest c := total c - away c.

  (** The normal is a weighted sum of the rows. *)
  Lemma along_normal z : inner D away z = sum rows (fun r => multiplier r * inner D (normals r) z).
  Proof.
    rewrite inner_symmetric. etransitivity; [exact (inner_weighted D rows z multiplier normals) |].
    apply sum_ext. intros r _. now rewrite inner_symmetric.
  Qed.

  (** The total less the normal is in t times the target. *)
  Lemma nearest_within : within t nearest.
  Proof.
    intros r inside. destruct (projects r inside) as (_ & roomy & _).
    change (t * bounds r - inner D (normals r) nearest >= 0) in roomy. lra.
  Qed.

  (** It is on the plane normal . z = t offset. *)
  Lemma nearest_on_plane : inner D away nearest = t * offset rows bounds multiplier.
  Proof.
    rewrite along_normal. unfold offset. rewrite <- sum_scale. apply sum_ext. intros r inside.
    destruct (projects r inside) as (_ & _ & tight).
    change (multiplier r * (t * bounds r - inner D (normals r) nearest) = 0) in tight. lra.
  Qed.

  (** All of t times the target is on one side of that plane. *)
  Lemma behind_plane z : within t z -> inner D away z <= t * offset rows bounds multiplier.
  Proof.
    intros member. rewrite along_normal. unfold offset. rewrite <- sum_scale. apply sum_le. intros r inside.
    destruct (projects r inside) as (sign & _). specialize (member r inside). cbv beta in member. nra.
  Qed.

  (** So no point of it is nearer to the total. *)
  Lemma none_nearer z : within t z -> squared D away <= squared D (fun c => total c - z c).
  Proof.
    intros behind%behind_plane. pose (rest c := nearest c - z c).
    rewrite (squared_combination D 1 away 1 rest (fun c => total c - z c)) by (intro; unfold rest, nearest; ring).
    rewrite (inner_linear D away 1 nearest (-1) z rest), nearest_on_plane by (intro; unfold rest; ring).
    pose proof (squared_nonnegative D rest). lra.
  Qed.

  (** [gap_squared] is the squared distance from the total to t times the target. *)
  Theorem gap_is_distance :
    (exists z, within t z /\ gap_squared D rows normals multiplier = squared D (fun c => total c - z c)) /\
    (forall z, within t z -> gap_squared D rows normals multiplier <= squared D (fun c => total c - z c)).
  Proof.
    split; [| exact none_nearer]. exists nearest. split; [exact nearest_within |].
    apply sum_ext. intros c _. unfold nearest, away. ring.
  Qed.
End Target.
