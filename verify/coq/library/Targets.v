(** What an export says of a game with vector payoffs and its target. *)

From Coq Require Export QArith List.
From Verify Require Import Formulas.
Export ListNotations.
Open Scope R_scope.

(** Actions, coordinates and rows count from 0. The target is the set of x with normals . x <= bounds. *)
Record game := {
  ours : nat; theirs : nat; coordinates : nat; rows : nat;
  payoff : nat -> nat -> nat -> Q;
  normal : nat -> nat -> Q;
  bound : nat -> Q
}.

Definition mixed (N : nat) (p : nat -> R) : Prop := all N (fun i => 0 <= p i) /\ sum N p = 1.

Definition mean_payoff (G : game) (p q : nat -> R) (c : nat) : R :=
  sum (ours G) (fun i => p i * sum (theirs G) (fun j => q j * Q2R (payoff G i j c))).

Definition in_target (G : game) (x : nat -> R) : Prop :=
  all (rows G) (fun r => sum (coordinates G) (fun c => Q2R (normal G r c) * x c) <= Q2R (bound G r)).

(** Blackwell's condition: each mixed action q of theirs has a reply p whose mean payoff is in the target. *)
Definition has_replies (G : game) : Prop :=
  forall q, mixed (theirs G) q -> exists p, mixed (ours G) p /\ in_target G (mean_payoff G p q).

(** Its failure: against some mixed action of theirs, every reply misses the target. *)
Definition is_separated (G : game) : Prop :=
  exists q, mixed (theirs G) q /\ forall p, mixed (ours G) p -> ~ in_target G (mean_payoff G p q).

Definition item (vector : list Q) (i : nat) : Q := nth i vector 0%Q.
Definition cell (table : list (list Q)) (i : nat) : nat -> Q := item (nth i table []).

(** The game of a spec of the kind "approach". *)
Definition target_game (payoffs : list (list (list Q))) (normals : list (list Q)) (bounds : list Q) : game := {|
  ours := length payoffs; theirs := length (hd [] payoffs); coordinates := length (hd [] normals);
  rows := length normals;
  payoff i := cell (nth i payoffs []); normal := cell normals; bound := item bounds
|}.

(** A coordinate is what one change of plan would have saved, and the target is that none saves anything. *)
Definition regret_game (loss : list (list Q)) (changes : nat) (instead : nat -> nat -> nat) : game := {|
  ours := length loss; theirs := length (hd [] loss); coordinates := changes; rows := changes;
  payoff i j c := (cell loss i j - cell loss (instead c i) j)%Q;
  normal r c := if Nat.eqb r c then 1%Q else 0%Q; bound _ := 0%Q
|}.

(** Change c always plays c. *)
Definition external_regret (loss : list (list Q)) : game := regret_game loss (length loss) (fun c _ => c).

(** With N actions, change N a + b plays b whenever we played a. No regret of this kind is no swap regret too. *)
Definition internal_regret (loss : list (list Q)) : game :=
  let N := length loss in regret_game loss (N * N) (fun c i => if Nat.eqb i (c / N) then c mod N else i)%nat.
