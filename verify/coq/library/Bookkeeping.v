(** What the referees of both forecasting games do: test a distribution, round up, and keep a list of open bets. *)

From Coq Require Import Lia List Lra.
From Verify Require Import Functions Sums Simplex.
Open Scope R_scope.

(** The least entry is at least 0 just when all are. *)
Lemma minimum_nonnegative N f : (1 <= N)%nat -> minimum N f >= 0 <-> all N (fun i => 0 <= f i).
Proof.
  unfold all. induction 1 as [| [| N] some IH]; [| lia |].
  - split; [intros least i ?; replace i with O by lia; simpl in least; lra | intros every; apply Rle_ge, every; lia].
  - change (minimum (S (S N)) f) with (lesser (minimum (S N) f) (f (S N))). unfold lesser, ite. split.
    + intros least i inside. destruct (Nat.eq_dec i (S N)) as [-> |]; [| apply IH; [| lia]]; destruct (decide _); lra.
    + intros every. destruct (decide _); [apply IH | apply Rle_ge]; auto.
Qed.

(** So this is the test of a probability vector. *)
Lemma simplex_test N p : minimum N p >= 0 /\ sum N p = 1 <-> simplex N p.
Proof.
  unfold simplex. destruct N as [| N]; [simpl; split; intros []; lra |]. now rewrite minimum_nonnegative by lia.
Qed.

(** The least whole multiple of [unit] that is at least [a]. *)
Definition round_up (unit a : R) : R := - floor (- a / unit) * unit.

(** It is above [a], by less than a unit. *)
Lemma round_up_range unit a : 0 < unit -> a <= round_up unit a < a + unit.
Proof.
  intros positive. unfold round_up, floor. destruct (base_Int_part (- a / unit)).
  assert (- a / unit * unit = - a) by (field; lra). split; nra.
Qed.

(** It keeps order. *)
Lemma round_up_le unit a b : 0 < unit -> a <= b -> round_up unit a <= round_up unit b.
Proof.
  intros positive below. pose proof (round_up_range unit a positive). pose proof (round_up_range unit b positive).
  unfold round_up, floor in *. apply Rmult_le_compat_r, Ropp_le_contravar, IZR_le, Z.lt_succ_r, lt_IZR; [lra |].
  rewrite succ_IZR. nra.
Qed.

(** It leaves 0 as it is. *)
Lemma round_up_0 unit : round_up unit 0 = 0.
Proof. unfold round_up. rewrite (floor_between 0); lra. Qed.

(** The greatest of 0 and the entries is at least each entry. *)
Lemma at_most_peak N f : all N (fun i => f i <= Rmax 0 (maximum N f)).
Proof. intros i inside. eapply Rle_trans; [apply maximum_above, inside | apply Rmax_r]. Qed.

(** It is 0 if no entry is positive. *)
Lemma peak_0 N f : (1 <= N)%nat -> all N (fun i => f i <= 0) -> Rmax 0 (maximum N f) = 0.
Proof. intros some every. destruct (maximum_attained N f some) as (i & inside & ->). now apply Rmax_left, every. Qed.

(** The sum of some bets' charges. *)
Fixpoint charges {Bet} (charge : Bet -> R) (bets : list Bet) : R :=
  match bets with nil => 0 | bet :: others => charge bet + charges charge others end.

(** One bet may be taken out of it. *)
Lemma charges_without {Bet} charge (newer : list Bet) bet older :
  charges charge (newer ++ bet :: older) = charge bet + charges charge (newer ++ older).
Proof. induction newer; simpl; lra. Qed.

(** It is at least 0 if each charge is. *)
Lemma charges_nonnegative {Bet} charge (bets : list Bet) : (forall bet, 0 <= charge bet) -> 0 <= charges charge bets.
Proof. intros each. induction bets as [| bet others IH]; simpl; [| specialize (each bet)]; lra. Qed.
