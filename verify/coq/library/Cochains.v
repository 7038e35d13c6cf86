(** Stokes' theorem on a grid: the signed count of simplices behind Sperner's lemma.

    A point has whole coordinates. A simplex is the list of its vertices, and a cochain gives each a number. *)

From Coq Require Import FunctionalExtensionality Lia List Lra.
From Verify Require Import Formulas Sums FiniteSums.
Import ListNotations.

Definition point : Type := nat -> nat.
Definition cochain : Type := list point -> R.

(** The point [x] with its coordinate [k] set to [j]. *)
Definition set (k j : nat) (x : point) : point := fun i => if i =? k then j else x i.

(** The alternating sum of [c] over the facets of a simplex. *)
Fixpoint boundary (c : cochain) (vertices : list point) : R :=
  match vertices with [] => 0 | x :: rest => c rest - boundary (fun s => c (x :: s)) rest end.

(** The alternating sum of [c] over the simplices that fill the prism between the images of one under [a] and [b]. *)
Fixpoint prism (a b : point -> point) (c : cochain) (vertices : list point) : R :=
  match vertices with [] => 0 | x :: rest => c (a x :: map b vertices) - prism a b (fun s => c (a x :: s)) rest end.

(** The signed sum of [c] over a triangulation of the cube [0, m]^k, which is a stack of [m] prisms. *)
Fixpoint integral (m k : nat) (c : cochain) : R :=
  match k with
  | O => c [fun _ => O]
  | S k => sum m (fun j => integral m k (prism (set k j) (set k (S j)) c))
  end.

(** ** Algebra *)

(** The three sums are linear. *)
Lemma boundary_minus l : forall c d, boundary (fun s => c s - d s) l = boundary c l - boundary d l.
Proof. induction l as [| x l IH]; intros; simpl; [| rewrite IH]; ring. Qed.

Lemma prism_minus a b l : forall c d, prism a b (fun s => c s - d s) l = prism a b c l - prism a b d l.
Proof. induction l as [| x l IH]; intros; simpl; [| rewrite IH]; ring. Qed.

Lemma integral_minus m k : forall c d, integral m k (fun s => c s - d s) = integral m k c - integral m k d.
Proof.
  induction k as [| k IH]; intros; simpl; [reflexivity |].
  rewrite <- sum_differences. apply sum_ext. intros j _. rewrite <- IH. f_equal. extensionality l. apply prism_minus.
Qed.

(** The facets of an image are the images of the facets. *)
Lemma boundary_map b l : forall c, boundary c (map b l) = boundary (fun s => c (map b s)) l.
Proof. induction l as [| x l IH]; intros; simpl; [| rewrite IH]; reflexivity. Qed.

(** A boundary has no boundary. *)
Lemma boundary_boundary l : forall c, boundary (boundary c) l = 0.
Proof. induction l as [| x l IH]; intros; simpl; [| rewrite boundary_minus, IH]; ring. Qed.

(** The boundary of a prism is its top, less its bottom and its sides. *)
Lemma prism_boundary a b l : forall c,
  prism a b (boundary c) l = c (map b l) - c (map a l) - boundary (prism a b c) l.
Proof.
  induction l as [| x l IH]; intros; simpl; [ring |].
  rewrite prism_minus, boundary_minus, IH, boundary_map. ring.
Qed.

(** ** Where a cochain is 0 *)

(** [c] is 0 at each simplex whose vertices all satisfy [P]. *)
Definition vanishes (P : point -> Prop) (c : cochain) : Prop := forall l, Forall P l -> c l = 0.

(** Then so is its sum over the facets. *)
Lemma boundary_vanishes P c : vanishes P c -> vanishes P (boundary c).
Proof.
  intros zero l inside. revert c zero. induction inside as [| x l ? ? IH]; intros c zero; simpl; [reflexivity |].
  rewrite zero, IH; [ring | intros s ?; apply zero |]; auto.
Qed.

(** And so is its sum over a prism that lies within [P]. *)
Lemma prism_vanishes (P Q : point -> Prop) a b c :
  (forall x, Q x -> P (a x) /\ P (b x)) -> vanishes P c -> vanishes Q (prism a b c).
Proof.
  intros maps zero l inside. revert c zero. induction inside as [| x l here rest IH]; intros c zero; [reflexivity |].
  destruct (maps x here). simpl. rewrite zero, IH; [ring | intros s ?; apply zero; auto |].
  repeat constructor; trivial. apply Forall_map. revert rest. apply Forall_impl, maps.
Qed.

(** [x] is a vertex of the unit cube whose least vertex is [corner]. *)
Definition in_cell (k : nat) (corner x : point) : Prop := all k (fun i => corner i <= x i <= S (corner i))%nat.

(** Each simplex of the triangulation lies in a unit cube. *)
Lemma integral_vanishes m k : forall c, (forall corner, vanishes (in_cell k corner) c) -> integral m k c = 0.
Proof.
  induction k as [| k IH]; intros c zero; simpl.
  - apply (zero (fun _ => O)). constructor; [intros i ?; lia | constructor].
  - apply sum_zeros. intros j _. apply IH. intros corner.
    apply prism_vanishes with (2 := zero (set k j corner)). intros x inside.
    split; intros i ?; specialize (inside i); unfold set; destruct (Nat.eqb_spec i k); simpl in inside; lia.
Qed.

(** [c] is 0 on the faces of the cube across its first [k] directions. *)
Definition vanishes_on_sides (m k : nat) (c : cochain) : Prop :=
  forall i j, (i < k)%nat -> j = O \/ j = m -> vanishes (fun x => x i = j) c.

(** Stokes' theorem: if the sides give nothing, the sum over all the boundaries is the top's less the bottom's. *)
Theorem stokes m k : forall c, vanishes_on_sides m k c ->
  integral m (S k) (boundary c) =
  integral m k (fun s => c (map (set k m) s)) - integral m k (fun s => c (map (set k 0) s)).
Proof.
  induction k as [k IH] using lt_wf_ind. intros c sides.
  rewrite <- (sum_telescopes m (fun j => integral m k (fun s => c (map (set k j) s)))).
  apply sum_ext. intros j _. fold integral.
  rewrite (functional_extensionality _ _ (fun l => prism_boundary _ _ l c)), !integral_minus.
  pose (layer := prism (set k j) (set k (S j)) c).
  enough (nothing : integral m k (boundary layer) = 0) by (unfold layer in nothing; rewrite nothing; ring).
  assert (layer_sides : vanishes_on_sides m k layer).
  { intros i e ? is_end. apply prism_vanishes with (fun x => x i = e); [| now apply sides].
    intros x ?. unfold set. destruct (Nat.eqb_spec i k); lia. }
  destruct k as [| k]; [unfold layer; simpl; ring |].
  assert (ends : forall e, e = O \/ e = m -> integral m k (fun s => layer (map (set k e) s)) = 0).
  { intros e is_end. apply integral_vanishes. intros corner l _. apply (layer_sides k e); auto.
    apply Forall_map, Forall_forall. intros x _. unfold set. now rewrite Nat.eqb_refl. }
  rewrite IH, !ends; auto; [ring |]. intros i e ?. apply layer_sides. lia.
Qed.
