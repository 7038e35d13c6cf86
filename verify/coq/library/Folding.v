(** The kernel simplifies each formula as it builds it. These lemmas show that the meaning stays the same. *)

From Coq Require Export Classical_Prop Lra.
From Coq Require Import Bool Lia List.
From Verify Require Export Formulas Sums.
Open Scope R_scope.

(** * Equivalent conditions *)

Lemma forward {P Q : Prop} : (P <-> Q) -> P -> Q.
Proof. tauto. Qed.

Lemma backward {P Q : Prop} : (P <-> Q) -> Q -> P.
Proof. tauto. Qed.

Lemma iff_then {P Q S : Prop} : (P <-> Q) -> (Q <-> S) -> (P <-> S).
Proof. tauto. Qed.

(** A part may be replaced by one that means the same. *)
Lemma and_same {P P' Q Q' : Prop} : (P <-> P') -> (Q <-> Q') -> (P /\ Q <-> P' /\ Q').
Proof. tauto. Qed.

Lemma or_same {P P' Q Q' : Prop} : (P <-> P') -> (Q <-> Q') -> (P \/ Q <-> P' \/ Q').
Proof. tauto. Qed.

Lemma not_same {P P' : Prop} : (P <-> P') -> (~ P <-> ~ P').
Proof. tauto. Qed.

Lemma ite_same {P P' : Prop} {a a' b b'} : (P <-> P') -> a = a' -> b = b' -> ite P a b = ite P' a' b'.
Proof. intros same -> ->. unfold ite. destruct (decide P), (decide P'); tauto. Qed.

(** De Morgan's laws, one part at a time. *)
Lemma not_and_step (P Q S : Prop) : (~ Q <-> S) -> (~ (P /\ Q) <-> ~ P \/ S).
Proof. tauto. Qed.

Lemma not_or_step (P Q S : Prop) : (~ Q <-> S) -> (~ (P \/ Q) <-> ~ P /\ S).
Proof. tauto. Qed.

(** * Conditions whose truth is known *)

Lemma known_true {P : Prop} : P -> (P <-> True).
Proof. tauto. Qed.

Lemma known_false {P : Prop} : ~ P -> (P <-> False).
Proof. tauto. Qed.

(** A choice between equal numbers. *)
Lemma ite_equal P a : ite P a a = a.
Proof. unfold ite. destruct (decide P); reflexivity. Qed.

(** Any condition says that some number is positive. *)
Lemma as_sign (P : Prop) : P <-> 0 < ite P 1 0.
Proof. unfold ite. destruct (decide P); split; (tauto || lra). Qed.

(** * The constants of a sum are gathered at its end *)

Lemma gather_unknown {start rest c} a : start = rest + c -> start + a = rest + a + c.
Proof. lra. Qed.

Lemma gather_constant {start rest c} k : start = rest + c -> start + k = rest + (c + k).
Proof. lra. Qed.

Lemma gathered {total rest c k} : total = rest + c -> c = k -> total = rest + k.
Proof. lra. Qed.

Lemma gathered_zero {total rest c} : total = rest + c -> c = 0 -> total = rest.
Proof. lra. Qed.

(** * A conjunction or a disjunction loses its repeated and its needless parts

    Parts are numbered: 0 is the neutral one, and 1 is the one that decides the whole. *)

Fixpoint joined (join : Prop -> Prop -> Prop) (part : nat -> Prop) (first : nat) (rest : list nat) : Prop :=
  match rest with nil => part first | next :: later => join (part first) (joined join part next later) end.

Definition covers (these those : list nat) : bool :=
  existsb (Nat.eqb 1) these || forallb (fun k => existsb (Nat.eqb k) (0%nat :: these)) those.

Lemma covers_each these those k : covers these those = true -> In k those -> In 1%nat these \/ In k (0%nat :: these).
Proof.
  assert (member : forall j l, existsb (Nat.eqb j) l = true -> In j l).
  { intros j l (found & listed & same%Nat.eqb_eq)%existsb_exists. congruence. }
  intros [decided | each]%orb_prop listed; [auto|].
  rewrite forallb_forall in each. auto.
Qed.

Lemma joined_and part rest : forall first, joined and part first rest <-> Forall part (first :: rest).
Proof.
  induction rest as [|next later IH]; intro first; rewrite Forall_cons_iff; simpl; [|rewrite IH]; intuition.
Qed.

Lemma joined_or part rest : forall first, joined or part first rest <-> Exists part (first :: rest).
Proof.
  induction rest as [|next later IH]; intro first; rewrite Exists_cons; simpl; rewrite ?IH, ?Exists_nil; tauto.
Qed.

Lemma and_fold parts i old j new (part := fun k => nth k (True :: False :: parts) True) :
  covers (i :: old) (j :: new) && covers (j :: new) (i :: old) = true ->
  joined and part i old <-> joined and part j new.
Proof.
  intros [one_way other_way]%andb_prop. rewrite !joined_and, !Forall_forall.
  assert (follows : forall these those, covers these those = true ->
    (forall k, In k these -> part k) -> forall k, In k those -> part k).
  { intros these those covered every k listed.
    destruct (covers_each _ _ k covered listed) as [decided | [<- | kept]].
    - destruct (every _ decided).
    - exact I.
    - exact (every k kept). }
  split; apply follows; assumption.
Qed.

Lemma or_fold parts i old j new (part := fun k => nth k (False :: True :: parts) True) :
  covers (i :: old) (j :: new) && covers (j :: new) (i :: old) = true ->
  joined or part i old <-> joined or part j new.
Proof.
  intros [one_way other_way]%andb_prop. rewrite !joined_or, !Exists_exists.
  assert (follows : forall these those, covers these those = true ->
    (exists k, In k those /\ part k) -> exists k, In k these /\ part k).
  { intros these those covered (k & listed & holds).
    destruct (covers_each _ _ k covered listed) as [decided | [<- | kept]].
    - exists 1%nat. exact (conj decided I).
    - destruct holds.
    - exists k. exact (conj kept holds). }
  split; apply follows; assumption.
Qed.

(** * Conditions at every index *)

Lemma all_true N : all N (fun _ => True) <-> True.
Proof. unfold all. tauto. Qed.

Lemma all_false {N} : (1 <= N)%nat -> all N (fun _ => False) <-> False.
Proof. intro positive. split; [intro every; exact (every 0%nat positive) | tauto]. Qed.

(** [P first /\ ... /\ P (first + more)], which Coq computes when the length is fixed. *)
Fixpoint conjunction (first more : nat) (P : nat -> Prop) : Prop :=
  match more with O => P first | S fewer => P first /\ conjunction (S first) fewer P end.

Lemma conjunction_range P more : forall first,
  conjunction first more P <-> forall i, (first <= i <= first + more)%nat -> P i.
Proof.
  induction more as [|more IH]; intro first; simpl; [|rewrite IH]; split.
  - intros holds i range. replace i with first by lia. exact holds.
  - intro every. apply every. lia.
  - intros [head rest] i range. destruct (Nat.eq_dec i first) as [-> | later]; [exact head | apply rest; lia].
  - intro every. split; intros; apply every; lia.
Qed.

Lemma all_unrolled last P : all (S last) P <-> conjunction 0 last P.
Proof. rewrite conjunction_range. split; intros every i range; apply every; lia. Qed.

(** * Rounding a constant *)

Lemma cut_zero : cut 0 = 0.
Proof. unfold cut. rewrite Rabs_R0. unfold Rdiv at 1. rewrite Rmult_0_l, (floor_between 0); lra. Qed.

(** The place of a number's leading bit. *)
Lemma leading_bit e a : powerRZ 2 e <= a < 2 * powerRZ 2 e -> Int_part (ln a / ln 2) = e.
Proof.
  intros [low high]. pose proof ln_lt_2 as ln_2. pose proof (powerRZ_lt 2 e ltac:(lra)) as positive.
  assert (power : ln (powerRZ 2 e) = IZR e * ln 2) by (rewrite powerRZ_Rpower by lra; apply ln_exp).
  apply ln_increasing in high; [|lra]. rewrite ln_mult in high by lra.
  assert (ln (powerRZ 2 e) <= ln a) by (destruct low as [low | ->]; [left; apply ln_increasing|]; lra).
  assert (ln a / ln 2 * ln 2 = ln a) by (field; lra).
  apply eq_IZR, floor_between. split; nra.
Qed.

(** With [unit] = 2^e, a number of 128 bits before the point is cut to its whole part [m], in units. *)
Lemma cut_positive e m unit a :
  powerRZ 2 e = unit -> (2 ^ 127 <= m < 2 ^ 128)%Z -> IZR m * unit <= a < (IZR m + 1) * unit -> cut a = IZR m * unit.
Proof.
  intros power [least most] [low high].
  assert (0 < unit) by (rewrite <- power; apply powerRZ_lt; lra).
  apply IZR_le in least. assert (IZR m + 1 <= 2 * IZR (2 ^ 127)).
  { rewrite <- plus_IZR, <- mult_IZR. apply IZR_le. lia. }
  assert (0 < IZR (2 ^ 127)) by (apply IZR_lt; reflexivity). assert (0 < a) by nra.
  assert (leading : powerRZ 2 (e + 127) = unit * IZR (2 ^ 127)).
  { rewrite powerRZ_add, power, <- (Zpower_pos_powerRZ 2 127) by lra. reflexivity. }
  unfold cut. rewrite Rabs_pos_eq, ite_false, (leading_bit (e + 127)) by nra.
  rewrite Z.add_simpl_r, power, (floor_between m); [ring|].
  assert (a / unit * unit = a) by (field; lra). split; nra.
Qed.

Lemma cut_negative a b : 0 < - a -> cut (- a) = - b -> cut a = b.
Proof. intro negative. unfold cut. rewrite Rabs_Ropp, ite_false, ite_true by lra. lra. Qed.

(** Powers of 2 as whole numbers, which Coq computes. *)
Lemma power_up e z : (2 ^ Z.pos e = z)%Z -> powerRZ 2 (Z.pos e) = IZR z.
Proof. intros <-. symmetry. apply Zpower_pos_powerRZ. Qed.

Lemma power_down e z : (2 ^ Z.pos e = z)%Z -> powerRZ 2 (Z.neg e) = 1 / IZR z.
Proof. intro power. rewrite <- (power_up e z power). simpl. lra. Qed.
