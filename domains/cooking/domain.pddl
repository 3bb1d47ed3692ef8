; One arm chops food on a board, cooks it in a pot and serves it. A knife that has cut meat must be rinsed.
(define (domain cooking)
  (:requirements :adl :numeric-fluents)

  (:types portable spot pot dish - object
          food knife - portable
          board - spot)

  (:predicates
    (is-meat ?food - food)
    (at ?thing - portable ?spot - spot)
    (holding ?thing - portable)
    (hand-empty)
    (chopped ?food - food)
    (soiled ?knife - knife)
    (in-pot ?food - food ?pot - pot)
    (heating ?pot - pot)
    (cooked ?food - food)
    (served ?food - food ?dish - dish))

  (:functions (room ?pot - pot))

  (:action pick
    :parameters (?thing - portable ?spot - spot)
    :precondition (and (hand-empty)
                       (at ?thing ?spot))
    :effect (and (holding ?thing)
                 (not (hand-empty))
                 (not (at ?thing ?spot))))

  (:action place
    :parameters (?thing - portable ?spot - spot)
    :precondition (holding ?thing)
    :effect (and (at ?thing ?spot)
                 (hand-empty)
                 (not (holding ?thing))))

  (:action chop
    :parameters (?food - food ?board - board ?knife - knife)
    :precondition (and (holding ?knife)
                       (not (soiled ?knife))
                       (at ?food ?board)
                       (not (chopped ?food)))
    :effect (and (chopped ?food)
                 (when (is-meat ?food) (soiled ?knife))))

  (:action rinse
    :parameters (?knife - knife)
    :precondition (and (holding ?knife)
                       (soiled ?knife))
    :effect (not (soiled ?knife)))

  (:action add
    :parameters (?food - food ?pot - pot)
    :precondition (and (holding ?food)
                       (chopped ?food)
                       (>= (room ?pot) 1))
    :effect (and (in-pot ?food ?pot)
                 (hand-empty)
                 (not (holding ?food))
                 (decrease (room ?pot) 1)))

  (:action turn-on
    :parameters (?pot - pot)
    :precondition (and (hand-empty)
                       (not (heating ?pot))
                       (exists (?food - food) (in-pot ?food ?pot)))
    :effect (heating ?pot))

  (:action simmer
    :parameters (?pot - pot)
    :precondition (heating ?pot)
    :effect (forall (?food - food)
              (when (in-pot ?food ?pot) (cooked ?food))))

  (:action turn-off
    :parameters (?pot - pot)
    :precondition (and (hand-empty)
                       (heating ?pot))
    :effect (not (heating ?pot)))

  (:action ladle
    :parameters (?food - food ?pot - pot ?dish - dish)
    :precondition (and (hand-empty)
                       (in-pot ?food ?pot)
                       (cooked ?food)
                       (not (heating ?pot)))
    :effect (and (served ?food ?dish)
                 (not (in-pot ?food ?pot))
                 (increase (room ?pot) 1)))

  (:action serve
    :parameters (?food - food ?dish - dish)
    :precondition (and (holding ?food)
                       (not (is-meat ?food)))
    :effect (and (served ?food ?dish)
                 (hand-empty)
                 (not (holding ?food)))))
