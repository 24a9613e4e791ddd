import pytest

PAGING = "Постраничный вывод заказов теперь использует курсор, потому что смещение пропускало новые заказы."
FEES = "Комиссия за перевод округляется вверх, потому что банк не принимает доли копеек."


def test_text_that_the_model_cannot_read_is_matched_by_its_words_alone(model, core, new_session):
    for asked, reply in (("Почему список заказов теряет строки?", PAGING), ("Как считается комиссия?", FEES)):
        session = new_session()
        session.prompt(asked)
        session.reply(f"{reply} Это проверено на всех примерах.")
    core.indexer.embed_waiting(100)
    assert new_session().prompt("Сделай кнопку на главной странице синего цвета") == ""
    assert PAGING in new_session().prompt("Добавь курсор в постраничный вывод заказа")


def test_another_tasks_request_approval_and_narration_are_not_quoted(new_session):
    earlier = new_session()
    earlier.prompt("Rebase the invoice branch and force push the invoice branch")
    earlier.reply("Let me rebase the invoice branch and then force push the invoice branch to the remote for you now.")
    earlier.prompt("Yes, force push the invoice branch")
    assert new_session().prompt("Force push the invoice branch") == ""


def test_once_work_is_under_way_only_a_reason_on_a_new_subject_is_quoted(new_session):
    cause = "The nightly invoice export times out because the backup locks the ledger table."
    earlier = new_session()
    earlier.prompt("Look into the logs")
    earlier.reply(cause)
    knowing, other = new_session(), new_session()
    for session, reply in ((knowing, cause), (other, "The avatar is round.")):
        session.prompt("Hello")
        session.reply(reply)
    asked = "Why does the nightly invoice export time out on the ledger table?"
    assert (knowing.prompt(asked), other.prompt(asked).count("\n- #")) == ("", 1)


@pytest.mark.parametrize("notice", ["No response requested.", "API Error: 529 Overloaded"])
def test_an_interrupted_task_points_to_its_plan_and_has_no_outcome(session, new_session, notice):
    session.prompt("Add partial refunds for instalment orders")
    session.tool("ExitPlanMode", {"plan": "# Split refunds\n1. Round each instalment"}, {})
    session.edit("shop/refunds.py")
    session.reply(notice)
    session.prompt("so whats the status now?")
    told = new_session().start()
    assert "Plan: Split refunds (approved, and not seen through; #" in told
    assert [text for text in ("Outcome", "status now") if text in told] == []
