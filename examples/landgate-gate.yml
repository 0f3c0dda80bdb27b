# The gate as a GitHub Actions workflow, for a project whose gate has "runner": {"kind": "staging"}.
# Save it as .github/workflows/landgate-gate.yml, and add .github to the project's peoplePaths.
# It needs the variable LANDGATE_URL, and the secret LANDGATE_TOKEN from: landgate token create runner
name: Landgate gate

on:
  push:
    branches: ["landgate/G-*"]

permissions: {}

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 25
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: npm ci && npm test

  # A job of its own, with no checkout, so that the code under test never runs beside the token.
  report:
    needs: test
    if: always()
    runs-on: ubuntu-latest
    timeout-minutes: 5
    env:
      LANDGATE_URL: ${{ vars.LANDGATE_URL }}
      LANDGATE_TOKEN: ${{ secrets.LANDGATE_TOKEN }}
      RESULT: ${{ needs.test.result }}
    steps:
      - name: Report to Landgate
        run: |
          case "$RESULT" in
            success) state=green ;;
            failure) state=red ;;
            cancelled) state=cancelled ;;
            *) state=unavailable ;;
          esac
          run=${GITHUB_REF_NAME##*/}
          jq --null-input --arg run "$run" --arg commit "$GITHUB_SHA" --arg state "$state" \
            --arg log "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID" '$ARGS.named' |
            curl --silent --show-error --fail-with-body --retry 5 --json @- \
              --header "Authorization: Bearer $LANDGATE_TOKEN" \
              --header "Idempotency-Key: $run-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT" \
              "${LANDGATE_URL%/}/v1/report_gate"
