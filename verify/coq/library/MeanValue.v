(** The derivative rule: the chain rule for each operation, and the mean value theorem. *)

From Coq Require Import Lra Classical.
From Verify Require Import Formulas.
Open Scope R_scope.

(** [f] is continuous at [t]. If [smooth] holds, which says that no square root is of 0, its derivative is [d]. *)
Definition has_slope (smooth : Prop) (t : R) (f : R -> R) (d : R) : Prop :=
  continuity_pt f t /\ (smooth -> derivable_pt_lim f t d).

Section ChainRule.
Context {smooth : Prop} {t : R}.
Local Notation slope := (has_slope smooth t).

(** The derivative may be written in another way. *)
Lemma slope_equal {f d e} : slope f d -> d = e -> slope f e.
Proof. now intros ? <-. Qed.

(** A constant is flat. *)
Lemma slope_constant c : slope (fun _ => c) 0.
Proof. split; [now apply continuity_pt_const | intros _; apply derivable_pt_lim_const]. Qed.

(** The variable rises at rate 1. *)
Lemma slope_variable : slope (fun x => x) 1.
Proof. split; [apply derivable_continuous_pt, derivable_pt_id | intros _; apply derivable_pt_lim_id]. Qed.

(** Slopes add up. *)
Lemma slope_add {f g d e} : slope f d -> slope g e -> slope (fun x => f x + g x) (d + e).
Proof.
  intros [] []. split; [now apply (continuity_pt_plus f g) | intros ?; apply (derivable_pt_lim_plus f g); auto].
Qed.

(** The product rule. *)
Lemma slope_mul {f g d e} : slope f d -> slope g e -> slope (fun x => f x * g x) (d * g t + e * f t).
Proof.
  intros [] []. split; [now apply (continuity_pt_mult f g) | intros ?].
  rewrite (Rmult_comm e). apply (derivable_pt_lim_mult f g); auto.
Qed.

(** The quotient rule. *)
Lemma slope_div {f g d e} :
  slope f d -> slope g e -> g t <> 0 -> slope (fun x => f x / g x) ((d + -1 * (e * (f t / g t))) / g t).
Proof.
  intros [] [] nonzero. split; [now apply (continuity_pt_div f g) | intros ?].
  replace (_ / g t) with ((d * g t - e * f t) / Rsqr (g t)) by (unfold Rsqr; now field).
  apply (derivable_pt_lim_div f g); auto.
Qed.

(** A function of a function. *)
Lemma slope_composed outer {f d} e :
  slope f d -> continuity_pt outer (f t) -> (smooth -> derivable_pt_lim outer (f t) e) ->
  slope (fun x => outer (f x)) (d * e).
Proof.
  intros [] ? ?. split; [now apply (continuity_pt_comp f outer) | intros ?].
  rewrite Rmult_comm. apply (derivable_pt_lim_comp f outer); auto.
Qed.

(** exp is its own derivative. *)
Lemma slope_exp {f d} : slope f d -> slope (fun x => exp (f x)) (d * exp (f t)).
Proof.
  intros inner. apply (slope_composed exp _ inner); [apply derivable_continuous_pt, derivable_pt_exp |].
  intros _. apply derivable_pt_lim_exp.
Qed.

(** The derivative of ln is the inverse. *)
Lemma slope_log {f d} : slope f d -> 0 < f t -> slope (fun x => ln (f x)) (d / f t).
Proof.
  intros inner outer%derivable_pt_lim_ln. apply (slope_composed ln _ inner); [| easy].
  apply derivable_continuous_pt. now exists (/ f t).
Qed.

(** A root is continuous at 0, and has a slope only above. *)
Lemma slope_sqrt {f d} :
  slope f d -> 0 <= f t -> (smooth -> 0 < f t) -> slope (fun x => sqrt (f x)) (d / (2 * sqrt (f t))).
Proof. intros inner ? ?. apply (slope_composed sqrt _ inner); auto using continuity_pt_sqrt, derivable_pt_lim_sqrt. Qed.
End ChainRule.

Section MeanValue.
Variables (f f' : R -> R) (continuous smooth : R -> Prop).
Hypothesis slopes : forall t, continuous t -> has_slope (smooth t) t f (f' t).

(** The ways in which the theorem could fail to apply from [low] to [high] are ruled out, and so is a [wrong] slope. *)
Definition ruled_out (wrong : R -> Prop) (low high : R) : Prop :=
  (forall t, low <= t -> t <= high -> ~ continuous t -> False) /\
  (forall t, low < t -> t < high -> ~ smooth t -> False) /\
  (forall t, low < t -> t < high -> continuous t -> smooth t -> wrong (f' t) -> False).

(** The mean value theorem: then the rise is the run times a slope that is not wrong. *)
Lemma mean_value wrong low high :
  ruled_out wrong low high -> low < high -> exists d, ~ wrong d /\ f high - f low = (high - low) * d.
Proof.
  intros (no_jump & no_corner & not_wrong) ordered.
  assert (closed : forall t, low <= t <= high -> continuous t) by (intros t []; apply NNPP; red; eauto).
  assert (open : forall t, low < t < high -> smooth t) by (intros t []; apply NNPP; red; eauto).
  assert (derivative : forall t, low < t < high -> derivable_pt_lim f t (f' t)).
  { intros t inside. apply slopes; [apply closed; lra | now apply open]. }
  destruct (MVT f id low high (fun t inside => exist _ (f' t) (derivative t inside)) (fun t _ => derivable_pt_id t))
    as (t & inside & rise).
  - exact ordered.
  - intros t inside. now apply slopes, closed.
  - intros t _. apply derivable_continuous_pt, derivable_pt_id.
  - exists (f' t). rewrite derive_pt_id in rise. unfold id in rise. simpl in rise. split; [| lra].
    red. apply not_wrong; [lra | lra | apply closed; lra | now apply open].
Qed.

(** A function that never falls on the way from the anchor is no lower at the end. *)
Theorem grows_from anchor x :
  ruled_out (fun d => d < 0) anchor x -> ruled_out (fun d => 0 < d) x anchor -> f anchor <= f x.
Proof.
  intros rightward leftward. destruct (Rtotal_order anchor x) as [ordered | [-> | ordered]]; [| lra |].
  - destruct (mean_value _ _ _ rightward ordered) as (d & sign%Rnot_lt_le & rise). nra.
  - destruct (mean_value _ _ _ leftward ordered) as (d & sign%Rnot_lt_le & rise). nra.
Qed.

(** One that always rises is higher. *)
Theorem grows_strictly_from anchor x :
  ruled_out (fun d => d <= 0) anchor x -> ruled_out (fun d => 0 <= d) x anchor -> x <> anchor -> f anchor < f x.
Proof.
  intros rightward leftward apart. destruct (Rtotal_order anchor x) as [ordered | [-> | ordered]]; [| lra |].
  - destruct (mean_value _ _ _ rightward ordered) as (d & sign%Rnot_le_lt & rise). nra.
  - destruct (mean_value _ _ _ leftward ordered) as (d & sign%Rnot_le_lt & rise). nra.
Qed.
End MeanValue.
