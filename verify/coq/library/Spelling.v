(** The kernel spells each function out by a few operations. These lemmas show that it means the same. *)

From Coq Require Import Classical Lra.
From Verify Require Export Functions.
Open Scope R_scope.

Lemma Rabs_spelled a : Rabs a = absolute a.
Proof. unfold Rabs, absolute, ite. destruct (Rcase_abs a), (decide _); lra. Qed.

Lemma Rmin_spelled a b : Rmin a b = lesser a b.
Proof. unfold Rmin, lesser, ite. destruct (Rle_dec a b), (decide _); lra. Qed.

Lemma Rmax_spelled a b : Rmax a b = greater a b.
Proof. unfold Rmax, greater, ite. destruct (Rle_dec a b), (decide _); lra. Qed.

(** * Functions that are built from exp and ln *)

Lemma cosh_spelled a : cosh a = 1 / 2 * (exp a + exp (-1 * a)).
Proof. unfold cosh. replace (-1 * a) with (- a) by ring. field. Qed.

Lemma sinh_spelled a : sinh a = 1 / 2 * (exp a + -1 * exp (-1 * a)).
Proof. unfold sinh. replace (-1 * a) with (- a) by ring. field. Qed.

Lemma tanh_spelled a : tanh a = (exp (2 * a) + -1) / (exp (2 * a) + 1).
Proof.
  unfold tanh, sinh, cosh. replace (2 * a) with (a + a) by ring. rewrite exp_plus, exp_Ropp.
  pose proof (exp_pos a). field. nra.
Qed.

(** So [tanh] is defined everywhere. *)
Lemma tanh_divisor a : exp a + 1 <> 0.
Proof. pose proof (exp_pos a). lra. Qed.

Lemma xlogx_spelled a : xlogx a = ite (a = 0) 0 (a * ln a).
Proof. unfold xlogx, ite. destruct (decide _) as [-> | _]; ring. Qed.

Lemma real_power_spelled a b : real_power a b = ite (a = 0 /\ 0 < b) 0 (exp (b * ln a)).
Proof. reflexivity. Qed.

Lemma real_power_of_exp {a x} b : a = exp x -> real_power a b = exp (b * x).
Proof. intros ->. unfold real_power, ite. rewrite ln_exp. pose proof (exp_pos x). destruct (decide _); lra. Qed.

Lemma kl_spelled p q :
  kl p q =
  ite (0 < p /\ p < 1 /\ 0 < q /\ q < 1) (p * ln (p / q) + (-1 * p + 1) * ln ((-1 * p + 1) / (-1 * q + 1)))
    (ite (p = 0 /\ 0 <= q) (-1 * ln (-1 * q + 1)) (ite (p = 1 /\ q <= 1) (-1 * ln q) (1 / 0))).
Proof.
  replace (-1 * p + 1) with (1 - p) by ring. replace (-1 * q + 1) with (1 - q) by ring.
  unfold kl, Rdiv. rewrite Rinv_0. do 2 f_equal; [ring | f_equal; ring].
Qed.

(** The right side asks that each logarithm and quotient in [kl_spelled] be defined where it is reached. *)
Lemma kl_is_defined_spelled p q :
  let inside := 0 < p /\ p < 1 /\ 0 < q /\ q < 1 in
  kl_is_defined p q <->
  inside /\ ((q <> 0 /\ 0 < p / q) /\ -1 * q + 1 <> 0 /\ 0 < (-1 * p + 1) / (-1 * q + 1)) \/
  ~ inside /\ ((p = 0 /\ 0 <= q) /\ 0 < -1 * q + 1 \/ ~ (p = 0 /\ 0 <= q) /\ (p = 1 /\ q <= 1) /\ 0 < q).
Proof.
  pose proof (Rdiv_lt_0_compat p q) as first. pose proof (Rdiv_lt_0_compat (-1 * p + 1) (-1 * q + 1)) as second.
  revert first second. generalize (p / q) ((-1 * p + 1) / (-1 * q + 1)). unfold kl_is_defined. intros. lra.
Qed.

(** * Loops of any length *)

Lemma minimum_by_maximum N f : minimum N f = - maximum N (fun i => - f i).
Proof.
  induction N as [|[|last] IH]; [simpl; ring ..|].
  change (lesser (minimum (S last) f) (f (S last)) = - greater (maximum (S last) (fun i => - f i)) (- f (S last))).
  rewrite IH. unfold lesser, greater, ite. destruct (decide _), (decide _); lra.
Qed.

Lemma any_by_all N P : any N P <-> ~ all N (fun i => ~ P i).
Proof.
  split.
  - intros [i [inside holds]] none. exact (none i inside holds).
  - intro not_none. apply NNPP. intro none. apply not_none. intros i inside holds. apply none. exists i. tauto.
Qed.

(** * Putting a statement together *)

(** To prove two things, the second may use the first. *)
Lemma in_turn {P Q : Prop} : ~ (P /\ Q) -> (~ P -> False) -> (P -> ~ Q -> False) -> False.
Proof. tauto. Qed.
