"""The library's theorems about the referees hold of the rules that they run, and of no rules with a sign flipped."""

import re
import shutil
import subprocess

import pytest

from verify.coq.folder import FLAGS, library_module, required_by
from verify.coq.referee_rules import RULE_MODULES

CLASSICAL_REALS = {"sig_forall_dec", "sig_not_dec", "functional_extensionality_dep", "classic"}
PROOFS = {
    "ContinuousRules": ["ContinuousGame"],
    "RandomizedRules": ["RandomizedGame"],
    "ApproachRules": ["NearestPoint", "Blackwell"],
}
FLIPS = [
    ("ContinuousRules", "is_legal", "<=", ">="),
    ("ContinuousRules", "charge", "-weight", "weight"),
    ("ContinuousRules", "is_defensive", "spent + charge", "spent - charge"),
    ("ContinuousRules", "next_capital", "capital -", "capital +"),
    ("RandomizedRules", "rounded", "-floor", "floor"),
    ("RandomizedRules", "is_defensive", "<=", ">="),
    ("RandomizedRules", "side_bet", "- charge", "+ charge"),
    ("ApproachRules", "room", "- normal[c]", "+ normal[c]"),
    ("ApproachRules", "is_safe", "<=", ">="),
    ("ApproachRules", "limit", "+ 4 * t", "- 4 * t"),
]

# Plays in which something is at stake. Were there none, the theorems would say nothing.
PLAYS = r"""
From Coq Require Import Lia List Lra.
From Verify Require Import Functions Sums Simplex Bookkeeping.
From Verify Require ContinuousGame RandomizedGame Blackwell.
Open Scope R_scope.

Definition half (_ : nat) := 1 / 2.
Definition first (w : nat) := match w with O => 1 | _ => 0 end.
Definition swing (w : nat) := match w with O => 1 | _ => -1 end.
Lemma half_simplex : simplex 2 half.
Proof. unfold half. split; [intros w _ | simpl]; lra. Qed.
Lemma first_simplex : simplex 2 first.
Proof. split; [intros [|] _ |]; simpl; lra. Qed.
Lemma whole z a : a = IZR z -> round_up 1 a = IZR z.
Proof. intros ->. unfold round_up. rewrite (floor_between (- z)); rewrite opp_IZR; lra. Qed.

Module Continuous.
  Import ContinuousRules ContinuousGame.
  Lemma one_unit : charged 2 1 1 swing = 1.
  Proof. rewrite charge_rounds_up. apply whole. simpl. unfold greater. rewrite ite_true, Rmax_right; lra. Qed.
  Lemma accepted s : (spent s + 1) * (INR (next_bet s) + 1) <= 3 * INR (next_bet s) -> accepts 2 3 1 1 s half swing.
  Proof.
    split; [apply simplex_test, half_simplex | split; [unfold is_legal, mean_gain, half; simpl; lra | right]].
    fold (charged 2 1 1 swing). now rewrite one_unit.
  Qed.
  Example wins_with_a_bet_open : exists s, reachable 2 3 1 1 s /\ capital s = 2 /\ length (open_bets s) = 1%nat.
  Proof.
    eexists. split.
    - eapply settle with (newer := swing :: nil) (y := first); [eapply offer; [eapply offer; [apply opening |] |] | ..].
      1, 2: apply accepted; cbn [spent next_bet INR]; rewrite ?one_unit; lra.
      + reflexivity.
      + exact first_simplex.
    - split; [| reflexivity]. cbn [capital]. rewrite win_rounds_up, (whole 1); [| unfold expected; simpl]; lra.
  Qed.
End Continuous.

Module Randomized.
  Import RandomizedRules RandomizedGame.
  Definition on_the_draw := Build_bet 2 half (fun _ => half) (fun i _ => swing i) 1 Rlt_0_1 0.
  Lemma paid i w : to_sceptic 1 on_the_draw i w = swing i.
  Proof. rewrite gain_rounds_up. destruct i; apply whole; simpl; lra. Qed.
  Example wins_by_the_draw : exists s, reachable 2 0 1 s /\ K s = 2.
  Proof.
    eexists. split.
    - eapply settle with (newer := nil) (y := first); [apply (offer 2 0 1 _ on_the_draw 0 1 (opening 2 0 1)) | ..].
      + lra.
      + apply harmless_is_accepted; [lia | exact half_simplex | intros i _ j _ _; simpl; lra | intros w _].
        unfold mean_paid, expected. simpl. rewrite !paid. unfold half. simpl. lra.
      + reflexivity.
      + exact first_simplex.
    - unfold expected. simpl. rewrite !paid. simpl. lra.
  Qed.
End Randomized.

Module Approach.
  Import ApproachRules Blackwell.
  (* Our actions pay 1 and -1, and the target is x <= bound. We play the first, and then even odds. *)
  Example leaves_the_target bound : 0 <= bound <= 1 / 4 -> exists total multiplier,
    reachable 2 2 1 1 (fun i _ _ => swing i) (fun _ _ => 1) (fun _ => bound) 0 1 2 total multiplier /\
    gap_squared 1 1 (fun _ _ => 1) multiplier = (1 - 2 * bound) ^ 2.
  Proof.
    intros small. eexists. exists (fun _ => 1 - 2 * bound). split; [| unfold gap_squared, normal; simpl; ring].
    eapply round with (p := half) (q := half) (multiplier := fun _ => 1 - bound);
      [eapply round with (p := first) (q := half); [apply opening | ..] | ..];
      try exact half_simplex; try exact first_simplex; intros r _;
      unfold room, next_total, paid, reply, normal, offset, slack, half; simpl; repeat split; nra.
  Qed.
End Approach.
"""

ASSUMPTIONS = """
From Verify Require ContinuousGame RandomizedGame Blackwell AcceptedMoves.
Definition theorems := (
  ContinuousGame.capital_per_slot_bounded, ContinuousGame.accepted_is_legal, ContinuousGame.harmless_is_accepted,
  RandomizedGame.capital_dominated, RandomizedGame.side_bet_fair, Blackwell.distance_bounded,
  AcceptedMoves.accepted_forecast_exists, AcceptedMoves.accepted_mixture_exists).
Print Assumptions theorems.
"""


@pytest.mark.parametrize("module", RULE_MODULES)
def test_every_rule_is_defined(module):
    table = RULE_MODULES[module]
    assert re.findall(r"^Definition (\w+)", library_module(module), re.MULTILINE) == [*table.derived, *table.rules]


@pytest.mark.slow
def test_each_game_has_a_play_in_which_something_is_at_stake(coq):
    assert coq.errors({"GuaranteedPlays": PLAYS}) is None


def test_the_theorems_assume_only_the_classical_reals(coq):
    assert coq.errors({}, required_by(ASSUMPTIONS)) is None
    (coq.folder / "GuaranteeAxioms.v").write_text(ASSUMPTIONS, encoding="utf-8")
    command = ["coqc", *FLAGS, "GuaranteeAxioms.v"]
    printed = subprocess.run(command, cwd=coq.folder, capture_output=True, text=True, timeout=300, check=True).stdout
    axioms = {name.split(".")[-1] for name in re.findall(r"^[\w.]+", printed, re.MULTILINE)} - {"Axioms"}
    assert axioms
    assert axioms <= CLASSICAL_REALS


@pytest.mark.slow
@pytest.mark.parametrize(("module", "rule", "sign", "flipped"), FLIPS)
def test_a_sign_flipped_in_a_rule_breaks_the_proofs(coq, monkeypatch, tmp_path, module, rule, sign, flipped):
    rules, proofs = RULE_MODULES[module].rules, PROOFS[module]
    assert coq.errors({}, proofs) is None
    monkeypatch.setitem(rules, rule, rules[rule].replace(sign, flipped))
    altered = type(coq)(shutil.copytree(coq.folder, tmp_path / "altered"))  # other tests share the first folder
    altered.compiled = dict(coq.compiled)
    errors = altered.errors({name: library_module(name) for name in proofs})
    assert errors is not None
    assert re.search(r"(\w+)\.v", errors)[1] in proofs
