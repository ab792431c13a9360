package client_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/weir/weir/client"
)

// The examples run against the organization of `weir demo`.
func connect() *client.Client {
	weir, err := client.New(client.Config{URL: os.Getenv("WEIR_URL"), Token: os.Getenv("WEIR_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	return weir
}

func Example() {
	weir, err := client.New(client.Config{URL: os.Getenv("WEIR_URL"), Token: os.Getenv("WEIR_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	answer, err := weir.CheckAccess(context.Background(), "acme", "payments-db-prod", "airflow-dev", nil)
	if err != nil {
		log.Fatal(err)
	}
	// Nil would mean that Weir cannot tell.
	if answer.Allowed != nil && *answer.Allowed {
		fmt.Println("allowed by a", *answer.Via)
	}
	// Output: allowed by a grant
}

func ExampleClient_ListWorkspacesAll() {
	list, err := connect().ListWorkspacesAll(context.Background(), "acme", &client.ListWorkspacesParams{Select: "name:eks-qa,search-qa"})
	if err != nil {
		log.Fatal(err)
	}
	for _, w := range list.Items {
		fmt.Println(w.Name)
	}
	// Output:
	// eks-qa
	// search-qa
}

// Plan, look at the warnings, submit the steps as they are, and wait.
func ExampleClient_WaitForChange() {
	ctx, weir := context.Background(), connect()
	plan, err := weir.CreatePlan(ctx, "acme", client.Intent{
		Intent: client.IntentKindGrant, Producers: "name:eks-qa", Consumers: "name:search-qa",
	}, nil)
	if err != nil {
		log.Fatal(err)
	}
	if len(plan.Warnings) > 0 {
		log.Fatal(plan.Warnings[0].Message)
	}
	change, err := weir.CreateChange(ctx, "acme", client.ChangeRequest{Steps: plan.Steps, Reason: "runs on the cluster"}, nil)
	if err == nil {
		change, err = weir.WaitForChange(ctx, "acme", change, nil)
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(change.Status)
	// Output: applied
}

func ExampleProblem() {
	_, err := connect().GetWorkspace(context.Background(), "acme", "no-such-workspace", nil)
	if problem, ok := errors.AsType[*client.Problem](err); ok {
		fmt.Println(problem.Status, problem.Code)
	}
	// Output: 404 workspace_not_found
}
