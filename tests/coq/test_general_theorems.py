"""The library's theorems on chances and on defence: their axioms, and instances that show they say something."""

import re

import pytest
from gmpy2 import mpq
from kernel.tallies import witnesses as w

from verify.kernel.exact.numbers import GRID
from verify.kernel.tallies.capitals import InClusters, OneByOne
from verify.kernel.tallies.cells import cell_of
from verify.kernel.tallies.counting import CellCount, ClusterTally, GainCount, Place
from verify.kernel.tallies.rows import Margins

THEOREMS = {
    "Ville": ["ville"],
    "Audits": ["audit_level", "clustered_audit_level", "findings_level"],
    "Sperner": ["sperner"],
    "KKM": ["kkm"],
    "Defence": ["defensive_forecast_exists"],
    "RandomizedDefence": ["defensive_mixture_exists"],
}
CLASSICAL_REALS = {"sig_forall_dec", "sig_not_dec", "classic", "functional_extensionality_dep"}

COIN = r"""
From Coq Require Import Lia List Lra.
From Verify Require Import Formulas Sums Simplex Ville Evidence Tallies OddsBets ClusterBets Audits.
Import ListNotations.

Definition coin (_ : play) (_ : nat) := 1 / 2.
Lemma coin_is_probability past : simplex 2 (coin past).
Proof. unfold coin. split; [intros w _ | simpl]; lra. Qed.

Fixpoint doubling (now : play) : R := match now with [] => 1 | w :: past => 2 * INR w * doubling past end.
Example ville_is_sharp :
  supermartingale 2 coin doubling /\ chance 2 coin 3 (ever (fun now => 4 <= doubling now)) = 1 / 4.
Proof.
  unfold supermartingale, chance, coin. simpl. unfold expected. simpl. split; [intros; lra |].
  repeat ((rewrite ite_true by lra) || (rewrite ite_false by lra)). lra.
Qed.

Definition only_first (b : nat) : R := match b with O => 1 | _ => 0 end.
Lemma is_prior : prior only_first.
Proof. split; [intros [] | intros [| M]; [| induction M]]; simpl in *; lra. Qed.

Definition on_heads (s : R) : row := {| said := 1 / 2; room := 0; stake := s; win := INR |}.
Lemma is_null s past : row_null 2 (coin past) (on_heads s).
Proof. split; [intros [| []] ?; simpl; lra || lia | unfold not_beyond, expected, coin; simpl; lra]. Qed.

Lemma evidence_of (bettor : claims) now x : 0 < x -> bettor now x -> evidence only_first (fun _ => bettor) (/ x) now.
Proof.
  intros. exists x. split; [| right; field; lra]. exists 1%nat, (fun _ => True), (fun _ => x).
  split; [easy | simpl; rewrite ite_true; [ring | trivial]].
Qed.

(* Each bettor below has 3/2 after one head, so there is evidence for the theorems to bound. *)
Example odds_evidence : evidence only_first (fun _ => odds_claims (fun _ => on_heads (ln 3))) (/ (3 / 2)) [1%nat].
Proof.
  apply evidence_of; [lra |]. assert (0 < ln 3) by (rewrite <- ln_1; apply ln_increasing; lra).
  exists 1%nat, (fun _ _ => O), (fun _ => ln 3), (fun _ => 0), (fun _ _ => 1), (fun _ _ => 0).
  split; [simpl; intuition (lra || lia) | split; [intros [] ?; [unfold tally; simpl; lra | lia] |]].
  unfold tally, entry_log, charged, price. simpl. rewrite !ite_true, Rmin_left, exp_ln by lra.
  replace (1 + (3 - 1) * _) with 2 by field. replace (0 + _) with (ln 3 + - ln 2) by ring.
  rewrite exp_plus, exp_Ropp, !exp_ln; lra.
Qed.
Check fun alpha positive n =>
  audit_level 2 coin only_first alpha coin_is_probability is_prior positive _ n (fun _ => is_null (ln 3)).

Definition twice : cluster := {| size := 2; member := fun _ => on_heads (1 / 2) |}.
Example cluster_evidence : evidence only_first (fun _ => cluster_claims (fun _ => twice)) (/ (3 / 2)) [1%nat].
Proof.
  apply evidence_of; [lra |].
  exists 1%nat, (fun _ _ => O), (fun _ => 1 / 2), (fun _ => 1 / 2), (fun _ _ => 1 / 2). split.
  - unfold risks, gain, risk, payoff. simpl. rewrite !ite_true, Rmin_left by lra. intuition (lra || lia).
  - unfold tally, chord_log. simpl. replace (0 + _) with (ln (1 + 1 / 2)) by ring. rewrite exp_ln; lra.
Qed.
Check fun alpha positive n => clustered_audit_level 2 coin only_first alpha coin_is_probability is_prior positive
  (fun _ _ => twice) n (fun _ past _ _ => is_null (1 / 2) past).
"""

MOVES = r"""
From Coq Require Import Lia Lra.
From Verify Require Import Formulas Simplex Defence Lipschitz RandomizedDefence.

Definition jump (p : nat -> R) (w : nat) : R := ite (p 1%nat < 1 / 2) 1 (-1) * (INR w - p 1%nat).
Lemma jump_is_legal : legal 2 jump.
Proof. intros p [_ total]. unfold expected, jump, ite. simpl in *. destruct decide; nra. Qed.

Example no_one_forecast_defends : ~ exists p, all 2 (fun w => jump p w <= 0).
Proof.
  intros [p safe]. generalize (safe 0%nat ltac:(lia)) (safe 1%nat ltac:(lia)). unfold jump, ite. simpl.
  destruct decide; lra.
Qed.
Check fun delta diameter => defensive_mixture_exists 2 jump delta diameter Nat.lt_0_2 jump_is_legal.

Definition on_last (p : nat -> R) (w : nat) : R := (if w =? 3 then 1 else 0) - p 3%nat.
Example four_outcomes : exists p, simplex 4 p /\ 1 <= p 3%nat.
Proof.
  destruct (defensive_forecast_exists 4 on_last) as (p & forecast & safe); [lia | ..].
  - intros p [_ total]. unfold expected, on_last. simpl in *. nra.
  - intros w _. apply lipschitz_semicontinuous, (lipschitz_combine 4 Rminus);
      auto using lipschitz_constant, lipschitz_coordinate.
  - exists p. specialize (safe 3%nat (le_n _)). unfold on_last in safe. simpl in safe. split; [trivial | lra].
Qed.
"""


@pytest.mark.slow
def test_the_theorems_rest_on_the_classical_reals_alone(coq):
    names = ", ".join(name for names in THEOREMS.values() for name in names)
    text = f"""From Verify Require Import {" ".join(THEOREMS)}.
Definition theorems := ({names}).
Redirect "general" Print Assumptions theorems."""
    assert coq.errors({"GeneralTheorems": text}) is None
    listed = re.findall(r"^([^\s:]+)\s+:", (coq.folder / "general.out").read_text(encoding="utf-8"), re.MULTILINE)
    assert {name.rpartition(".")[2] for name in listed} == CLASSICAL_REALS


@pytest.mark.parametrize("text", [COIN, MOVES], ids=["chances", "defence"])
def test_the_hypotheses_can_be_met(coq, text):
    assert coq.errors({"Instances": text}) is None


def entries():
    """Entries of tallies: each one's log capital as the library writes it, and as the kernel computes it."""
    for sign, percent, margin in [(1, 30, 0), (-1, 30, 2), (1, 30, 2), (1, 99, 2), (-1, 1, 2)]:
        p, pattern = GRID * percent // 100, w.pattern_of(w.bettors(0, sign=sign))
        tally = {Place(1, cell_of(p)): CellCount(trials=10, said=10 * p, wins=mpq(9, 2), losses=mpq(3))}
        written = f"entry_log ({sign} * 3 / 4) ({margin} / 100) 10 ({percent} / 10) (9 / 2) 3"
        yield written, OneByOne(pattern, tally, Margins(GRID * margin // 100, 0)).log_capital(mpq(3, 4))
    pattern = w.pattern_of(w.bettors(0))
    tenth = pattern.unit * GRID // 10
    for total, least, most in [(3, -2, 4), (10, 2, 2)]:
        tally = ClusterTally([GainCount(0, 5, total * tenth, least * tenth, most * tenth)], 5 * tenth)
        written = f"chord_log 5 ({total} / 10) ({least} / 10) ({most} / 10)"
        yield written, InClusters(pattern, tally, 1).log_capital(mpq(1))


def test_the_theorems_speak_of_the_capitals_that_the_kernel_computes(coq):
    head = """From Coq Require Import Lra.
From Interval Require Import Tactic.
From Verify Require Import Formulas Sums OddsBets ClusterBets.
Ltac compare := unfold entry_log, chord_log, price, charged, Rmin, Rmax; cbv zeta;
  rewrite ?ite_true, ?ite_false by lra; try destruct Rle_dec; try lra;
  try (replace (_ - 5 * _) with 0 by lra; unfold Rdiv; rewrite Rmult_0_l); interval.
"""
    goals = [f"Goal Rabs ({written} - ({log})) <= 1e-9. Proof. compare. Qed." for written, log in entries()]
    assert coq.errors({"Entries": head + "\n".join(goals)}) is None
