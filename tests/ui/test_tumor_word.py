"""Saying whether the slide has tumor, in the real window."""

from qtpy.QtCore import QPoint, Qt


def choose(user, word):
    user.qtbot.mouseClick(user.dock.build.tumor_word.buttons[word], Qt.MouseButton.LeftButton, pos=QPoint(6, 8))
    user.wait()


def test_the_word_goes_into_the_build_and_can_be_changed_afterwards(user, unbuilt):
    user.open(unbuilt)
    user.dock.build.options.form["max_anchors"].value = 2
    choose(user, False)
    user.click(user.dock.build.build_button)
    assert user.rows()["Tumor"] == "absent (yours)"
    choose(user, True)
    assert user.rows()["Tumor"] == "present (yours)"
    user.workspace.close()
    user.open(unbuilt)
    assert user.dock.build.tumor_word.has_tumor is True
    choose(user, None)
    assert "yours" not in user.rows()["Tumor"]


def test_an_unknown_answer_is_settled_with_one_click(user, sample_bank):
    user.open(sample_bank.path)
    assert "suspected tumor" in user.legend
    assert user.ask("Is there tumor?").declined
    user.follow(user.dock.ask, "no tumor")
    assert user.dock.ask.answers[-1].answer.startswith("No.")
    assert user.dock.build.tumor_word.has_tumor is False
    assert "suspected tumor" not in user.legend


def press(user, *keys):
    for key in keys:
        user.qtbot.keyClick(user.dock.look.gallery.pictures, key)


def start_deciding(user, bank):
    user.open(bank.path)
    assert user.rows()["Tumor"] == "Suspected"
    user.dock.window().activateWindow()
    user.qtbot.waitUntil(user.dock.isActiveWindow)
    user.click(user.dock.build.tumor_word.decide_button)
    return user.dock.look


def test_a_key_for_each_field_and_enter_rule_tumor_out(user, undecided_bank):
    panel = start_deciding(user, undecided_bank)
    assert len(panel.fields) > 1 and panel.fields[0].box.contains(*user.middle)
    press(user, Qt.Key.Key_X, Qt.Key.Key_Return)
    assert panel.isVisible() and panel.fields[1].box.contains(*user.middle)
    assert panel.gallery.pictures.item(0).text() == "✘ Field 1"  # before it is saved
    press(user, *[Qt.Key.Key_X] * (len(panel.fields) - 1))
    user.wait()
    assert undecided_bank.view.findings["tumor"].status == "unknown"
    press(user, Qt.Key.Key_Return)
    user.wait()
    assert user.table.isVisible() and user.rows()["Tumor"] == "absent (yours)"


def test_one_field_of_tumor_settles_the_slide(user, undecided_bank):
    panel = start_deciding(user, undecided_bank)
    press(user, Qt.Key.Key_Y, Qt.Key.Key_Return)
    user.wait()
    assert user.rows()["Tumor"] == "present (yours)" and user.dock.build.tumor_word.has_tumor is True
    assert undecided_bank.view.findings["tumor"].anchors[0].id == panel.fields[0].anchor


def test_a_provisional_size_is_settled_with_one_click(user, undecided_bank):
    user.open(undecided_bank.path)
    assert user.ask("How large is the tumor?").provisional
    assert "Provisional" in user.dock.ask.toPlainText()
    user.follow(user.dock.ask, "it has tumor")
    assert user.dock.ask.answers[-1].answer.startswith("The largest tumor focus")


def test_a_guided_look_takes_the_same_keys_and_answers_the_question(user, sample_bank):
    user.open(sample_bank.path)
    user.dock.window().activateWindow()
    user.qtbot.waitUntil(user.dock.isActiveWindow)
    offered = user.ask("Is there dysplasia?").evidence
    user.follow(user.dock.ask, "go through the fields")
    panel = user.dock.look
    assert [field.box for field in panel.fields] == [item.box for item in offered]
    assert offered[0].box.contains(*user.middle) and not panel.gallery.pictures.item(0).icon().isNull()
    press(user, Qt.Key.Key_N, Qt.Key.Key_Y, Qt.Key.Key_Return)
    user.wait()
    answer = user.dock.ask.answers[-1]
    assert user.dock.ask.isVisible() and answer.answer.startswith("Yes")
    assert {item.box for item in answer.evidence if item.level == "patch"} == {offered[1].box}
