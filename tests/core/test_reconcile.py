from dalang.core.reconcile import MOST_RECHECKED, in_turn


def test_lingering_keys_take_turns_and_a_new_one_goes_at_once():
    keys = [f"run {number}" for number in range(3 * MOST_RECHECKED)]
    at_boot, turns = in_turn(keys, [])
    assert at_boot == keys

    checked = []
    for _ in range(3):
        due, turns = in_turn(keys, turns)
        checked += due
    assert checked == keys

    due, turns = in_turn([*keys[1:], "new"], turns)
    assert due == [*keys[1 : MOST_RECHECKED + 1], "new"]
    assert keys[0] not in turns
