(** A form is non-negative wherever its unknowns are, if after subdivision no coefficient is negative. *)

From Coq Require Import Reals QArith Qreals List Lra EnvRing Bool.
From Verify Require Import Polynomials.
Open Scope R_scope.

Definition in_orthant (x : point) : Prop := forall i, 0 <= x i.
Definition copositive (form : polynomial) : Prop := forall x, in_orthant x -> 0 <= eval x form.

Fixpoint no_negative_coefficient (form : polynomial) : bool :=
  match form with
  | Pc q => Qle_bool 0 q
  | Pinj _ rest => no_negative_coefficient rest
  | PX head _ rest => no_negative_coefficient head && no_negative_coefficient rest
  end.

(** A sum of products of non-negative numbers is not negative. *)
Lemma no_negative_coefficient_sound form : no_negative_coefficient form = true -> copositive form.
Proof.
  induction form as [q | j rest IH | head IHhead n rest IHrest]; simpl; intros H x inside.
  - rewrite <- value_of_0. now apply Qle_Rle, Qle_bool_imp_le.
  - apply (IH H). intro. apply inside.
  - apply andb_prop in H as [Hhead Hrest]. apply Rplus_le_le_0_compat; [apply Rmult_le_pos |].
    + now apply IHhead.
    + induction n; simpl; repeat apply Rmult_le_pos; trivial; apply inside.
    + apply (IHrest Hrest). intro. apply inside.
Qed.

(** The cell in which a point of the edge from [kept] to [moved] takes the place of [moved]. *)
Definition half (kept moved : positive) (share : Q) (i : positive) : polynomial :=
  if (i =? moved)%positive then times (constant (1 - share)) (unknown moved)
  else if (i =? kept)%positive then plus (unknown kept) (times (constant share) (unknown moved))
  else unknown i.

(** That cell holds every point on its side of the split. *)
Lemma half_covers form kept moved share x :
  Q2R share < 1 -> copositive (composed form (half kept moved share)) ->
  in_orthant x -> Q2R share * x moved <= (1 - Q2R share) * x kept -> 0 <= eval x form.
Proof.
  intros small cell inside side. set (t := x moved / (1 - Q2R share)).
  assert (scaled : (1 - Q2R share) * t = x moved) by (unfold t; field; lra).
  set (y i := if (i =? moved)%positive then t else if (i =? kept)%positive then x kept - Q2R share * t else x i).
  rewrite <- (eval_composed y form (half kept moved share)).
  - apply cell. intro i. unfold y. pose proof (inside moved).
    destruct (i =? moved)%positive; [nra |]. destruct (i =? kept)%positive; [| apply inside].
    rewrite <- scaled in side. nra.
  - intro i. unfold half.
    destruct (i =? moved)%positive eqn:is_moved; [| destruct (i =? kept)%positive eqn:is_kept];
      autorewrite with polynomials; unfold y.
    + apply Pos.eqb_eq in is_moved as ->. now rewrite Pos.eqb_refl, Q2R_minus, value_of_1.
    + apply Pos.eqb_eq in is_kept as ->. rewrite is_moved, !Pos.eqb_refl. ring.
    + now rewrite is_moved, is_kept.
Qed.

Definition swap (a b i : positive) : positive := if (i =? a)%positive then b else if (i =? b)%positive then a else i.

Definition symmetric (form : polynomial) (a b : positive) : bool :=
  same (composed form (fun i => unknown (swap a b i))) form.

(** Swaps that keep the form's value can bring the least of some coordinates to a chosen place. *)
Lemma least_by_symmetry form least others x :
  forallb (symmetric form least) others = true -> in_orthant x ->
  exists y, in_orthant y /\ eval y form = eval x form /\ forall i, In i others -> y least <= y i.
Proof.
  intros H inside. induction others as [| other others IH]; [now exists x |].
  apply andb_prop in H as [swappable H]. destruct (IH H) as (y & y_inside & equal & smallest).
  destruct (Rle_or_lt (y least) (y other)).
  - exists y. repeat split; trivial. intros i [<- | listed]; auto.
  - exists (fun i => y (swap least other i)). repeat split.
    + intro. apply y_inside.
    + rewrite <- equal, <- (same_sound y _ _ swappable). symmetry. apply eval_composed. intro. apply eval_unknown.
    + intros i listed. unfold swap. rewrite Pos.eqb_refl.
      destruct (i =? least)%positive; [lra |]. destruct (Pos.eqb_spec i other); [lra |].
      destruct listed as [-> | listed%smallest]; [easy | lra].
Qed.

(** The cell in which the unknown [least] is at most each of the [others]. *)
Definition corner (least : positive) (others : list positive) (scale : Q) (i : positive) : polynomial :=
  let bottom := times (constant scale) (unknown least) in
  if (i =? least)%positive then bottom else if existsb (Pos.eqb i) others then plus (unknown i) bottom else unknown i.

(** That cell holds every point whose coordinates are so ordered. *)
Lemma corner_covers form least others scale x :
  0 < Q2R scale -> copositive (composed form (corner least others scale)) ->
  in_orthant x -> (forall i, In i others -> x least <= x i) -> 0 <= eval x form.
Proof.
  intros positive_scale cell inside smallest. set (t := x least / Q2R scale).
  assert (scaled : Q2R scale * t = x least) by (unfold t; field; lra).
  set (y i := if (i =? least)%positive then t else if existsb (Pos.eqb i) others then x i - x least else x i).
  rewrite <- (eval_composed y form (corner least others scale)).
  - apply cell. intro i. unfold y. pose proof (inside least).
    destruct (i =? least)%positive; [nra |]. destruct (existsb (Pos.eqb i) others) eqn:listed; [| apply inside].
    apply existsb_exists in listed as (j & listed%smallest & ->%Pos.eqb_eq). lra.
  - intro i. unfold corner.
    destruct (i =? least)%positive eqn:is_least; [| destruct (existsb (Pos.eqb i) others) eqn:listed];
      autorewrite with polynomials; unfold y; rewrite ?Pos.eqb_refl, ?is_least, ?listed; try lra.
    now apply Pos.eqb_eq in is_least as ->.
Qed.

Inductive subdivision :=
| SettledCell
| SplitEdge (i j : positive) (share : Q) (first second : subdivision)
| LeastBySymmetry (least : positive) (others : list positive) (scale : Q) (rest : subdivision).

Fixpoint settles (cells : subdivision) (form : polynomial) : bool :=
  match cells with
  | SettledCell => no_negative_coefficient form
  | SplitEdge i j share first second =>
      is_positive share && is_positive (1 - share)
      && settles first (composed form (half i j share)) && settles second (composed form (half j i (1 - share)))
  | LeastBySymmetry least others scale rest =>
      is_positive scale && forallb (symmetric form least) others
      && settles rest (composed form (corner least others scale))
  end.

(** A form that some subdivision settles is not negative in the orthant. *)
Theorem settles_sound cells : forall form, settles cells form = true -> copositive form.
Proof.
  induction cells as [| i j share first IHfirst second IHsecond | least others scale rest IH];
    intros form; cbn [settles]; rewrite ?andb_true_iff.
  - apply no_negative_coefficient_sound.
  - intros [[[above%is_positive_sound below%is_positive_sound] one%IHfirst] other%IHsecond] x inside.
    assert (complement : Q2R (1 - share) = 1 - Q2R share) by now rewrite Q2R_minus, value_of_1.
    destruct (Rle_or_lt (Q2R share * x j) ((1 - Q2R share) * x i)).
    + apply (half_covers form i j share); trivial; lra.
    + apply (half_covers form j i (1 - share)); trivial; rewrite complement; lra.
  - intros [[positive_scale%is_positive_sound swappable] cell%IH] x inside.
    destruct (least_by_symmetry form least others x swappable inside) as (y & y_inside & <- & smallest).
    now apply (corner_covers form least others scale).
Qed.
