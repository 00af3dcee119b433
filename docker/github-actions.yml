# Copy to .github/workflows/. The repository variable DEFERD_IMAGE names the image that you pushed.
name: renders
on: [push, pull_request]
jobs:
  renders:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Compare with the baselines
        env:
          IMAGE: ${{ vars.DEFERD_IMAGE }}
        run: >
          docker run --rm --user "$(id -u)" --volume "$PWD:/project" --workdir /project "$IMAGE"
          deferctl test tests/renders --junit report/junit.xml --report report
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: render-report
          path: report
