(** What the operations in a statement mean. Read this file to know what an export says.

    As in Coq's own library, x / 0 is 0, and so are ln and sqrt outside their domains.
    A statement says separately that no formula is evaluated there. *)

From Coq Require Export Reals.
From Coq Require Import Classical ClassicalDedekindReals.
Open Scope R_scope.

Definition decide (P : Prop) : {P} + {~ P} :=
  match sig_not_dec P with left yes => left (NNPP P yes) | right no => right no end.

(** [a] if [P] holds, else [b]. *)
Definition ite (P : Prop) (a b : R) : R := if decide P then a else b.

Definition greater (a b : R) : R := ite (b <= a) a b.
Definition lesser (a b : R) : R := ite (a <= b) a b.
Definition absolute (a : R) : R := ite (a < 0) (-1 * a) a.
Definition floor (a : R) : R := IZR (Int_part a).

(** Rounded toward zero, to 128 significant bits. *)
Definition cut (a : R) : R :=
  let unit := powerRZ 2 (Int_part (ln (Rabs a) / ln 2) - 127) in
  ite (a < 0) (-1) 1 * floor (Rabs a / unit) * unit.

(** A vector is a function of 0, 1, ..., N - 1. *)
Fixpoint sum (N : nat) (f : nat -> R) : R :=
  match N with O => 0 | S last => sum last f + f last end.

Fixpoint maximum (N : nat) (f : nat -> R) : R :=
  match N with O | S O => f O | S last => greater (maximum last f) (f last) end.

Definition all (N : nat) (P : nat -> Prop) : Prop := forall i, (i < N)%nat -> P i.
