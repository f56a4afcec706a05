# Copy this to .github/workflows/netloom.yml, and `base` and `clusters` to the repository's root.
# The repository's package.json pins `netloom`. Each cluster has two environments, NAME-plan and
# NAME, each with a kubeconfig in the secret KUBECONFIG.
name: netloom

on:
  pull_request:
    paths: [base/**, clusters/**, package-lock.json]
  push:
    branches: [main]
    paths: [base/**, clusters/**, package-lock.json]
  schedule:
    - cron: '17 3 * * *'

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  cluster:
    # A fork gets no secrets.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    strategy:
      # A failed apply cancels the clusters that are still waiting.
      fail-fast: ${{ github.event_name == 'push' }}
      max-parallel: 1
      matrix:
        cluster: [staging, production]
    runs-on: ubuntu-latest
    environment: ${{ matrix.cluster }}${{ github.event_name != 'push' && '-plan' || '' }}
    concurrency: netloom-${{ matrix.cluster }}-${{ github.event_name }}-${{ github.ref }}
    permissions:
      actions: read
      contents: read
      pull-requests: write
    env:
      CLUSTER: ${{ matrix.cluster }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install Netloom
        run: |
          npm ci --ignore-scripts
          echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
      - name: Write the kubeconfig
        env:
          CONTENT: ${{ secrets.KUBECONFIG }}
        run: |
          (umask 077 && printenv CONTENT > "$RUNNER_TEMP/kubeconfig")
          echo "KUBECONFIG=$RUNNER_TEMP/kubeconfig" >> "$GITHUB_ENV"
      - name: Build the cluster file
        id: build
        run: kubectl kustomize "clusters/$CLUSTER" > cluster.yaml

      - name: Plan
        id: plan
        if: github.event_name == 'pull_request'
        run: |
          echo "## $CLUSTER" > comment.md
          netloom plan -f cluster.yaml --out plan.json -o markdown >> comment.md
      - name: Comment, on a blocked plan too
        if: ${{ !cancelled() && steps.plan.outcome != 'skipped' }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file comment.md
      - name: Keep the plan
        if: github.event_name == 'pull_request'
        uses: actions/upload-artifact@v4
        with:
          name: plan-${{ matrix.cluster }}
          path: plan.json
          overwrite: true

      - name: Fetch the plan that was reviewed
        if: github.event_name == 'push'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          head=$(gh api "repos/$GITHUB_REPOSITORY/commits/$GITHUB_SHA/pulls" --jq '.[0].head.sha // empty')
          run=$(gh run list --workflow netloom.yml --event pull_request --status success \
            --commit "${head:?This commit came from no pull request.}" --json databaseId --jq '.[0].databaseId // empty')
          gh run download "${run:?Its pull request has no plan.}" --name "plan-$CLUSTER"
      - name: Apply
        id: apply
        if: github.event_name == 'push'
        run: netloom apply -f cluster.yaml --plan plan.json --yes --wait

      - name: Check for drift and ill health
        id: status
        if: github.event_name == 'schedule'
        run: netloom status --detailed-exitcode
      - name: Check that all of main is applied
        id: applied
        if: ${{ !cancelled() && github.event_name == 'schedule' }}
        run: netloom plan -f cluster.yaml --detailed-exitcode
