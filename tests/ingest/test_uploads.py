from skills.ingest import uploads


async def test_an_upload_left_by_a_crash_goes_at_once_and_one_in_flight_stays(home, sam):
    ctx = await sam.context()
    (left := home.app.folder(ctx.profile, "uploads", "arriving-dead") / "0").write_text("with its secrets")
    with uploads.arriving(ctx) as folder:
        (folder / "0").write_text("half of it")
        await uploads.sweep(home.app)
        assert (folder / "0").exists() and not left.exists()
