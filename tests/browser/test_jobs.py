"""The tray of background jobs."""

from playwright.sync_api import expect

from annotator.jobs.models import Job


def test_a_manager_watches_a_job_cancels_it_and_reads_why_another_failed(open_page, dataset, manager):
    def job(title, **fields):
        return Job.objects.create(dataset=dataset, kind="counting", key=title, title=title, **fields)

    importing = job("Importing <b>street</b>.mp4", state="running", done=1, total=4)
    job("Importing cut.mp4", state="failed", problem="cut.mp4 is damaged.", ended_at=importing.created_at)
    job("A moment's counting", automatic=True)
    job("Finished earlier", state="done", ended_at=importing.created_at)

    page = open_page(manager.user, "/d/signs/images/")
    rows = page.locator(".job")
    expect(rows.locator("strong")).to_have_text(["Importing cut.mp4", "Importing <b>street</b>.mp4"])
    expect(rows.first).to_contain_text("cut.mp4 is damaged.")
    expect(rows.last).to_contain_text("25%")

    page.get_by_role("button", name="Cancel").focus()
    Job.objects.filter(pk=importing.pk).update(done=3)
    expect(rows.last).to_contain_text("75%")
    page.keyboard.press("Enter")
    expect(rows.last).to_contain_text("Cancelled")
    page.get_by_role("button", name="Dismiss").dblclick()
    expect(rows).to_have_count(1)
    assert Job.objects.get(title__startswith="Importing").state == "cancelled"
