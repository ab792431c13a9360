// Describe writes the API's OpenAPI description to the file that it is given.
package main

import (
	"log"
	"os"

	"github.com/weir/weir/internal/api"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: describe FILE")
	}
	description, err := api.Description()
	if err == nil {
		err = os.WriteFile(os.Args[1], description, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
