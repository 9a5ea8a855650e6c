def test_the_address_opens_the_runs_and_then_drops_its_token(page, served):
    assert page.url == f"{served.url}/"
    page.reload()
    assert page.locator(f'a[href="/explore/{served.run.run_id}"]').count()
